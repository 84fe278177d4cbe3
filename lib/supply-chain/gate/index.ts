// Every install of one command, in order and under one deadline.

import type { Call } from '../../call.ts';
import type { Install } from '../../effects/installs/index.ts';
import type { Environment } from '../../event.ts';
import { ownVariables } from '../../policy/load.ts';
import { findProgram } from '../../programs.ts';
import { isLiteral } from '../../shell/unknowns.ts';
import { splitSpec } from '../packages.ts';
import { type Change, missingScanners, rewrite } from './command-line.ts';
import { Inputs } from './inputs.ts';
import { type Inspection, inspect } from './inspect.ts';
import { type Job, type Objection, Refusal } from './plan.ts';

const LOGIN_VARIABLE = /TOKEN$|_AUTH$|_PASSWORD$|_USERNAME$/;

function environmentOf({ invocation }: Install, { event, loaded }: Call): Environment {
  const own = ownVariables(event.env, loaded);
  const logins = Object.entries(invocation.env).filter(
    ([name, value]) => LOGIN_VARIABLE.test(name) && isLiteral(value ?? ''),
  );
  return Object.fromEntries([...own, ...logins]);
}

/** The files of another machine cannot be seen, so only what the command names is checked. */
function asSeenFromHere(install: Install): Install | undefined {
  if (!install.invocation.remote) return install;
  const specs = install.specs.filter((spec) => !/^[./]/.test(spec));
  return install.action === 'install' && specs.length > 0
    ? { ...install, into: 'global', specs, files: [] }
    : undefined;
}

function scannerObjection(scanners: readonly string[], { env }: Job): Objection {
  const absent = scanners.filter((name) => !findProgram(name, env));
  const what = `Your policy runs every install under ${scanners.join(' and ')}.`;
  const instead = `Ask the user to install ${absent.join(' and ')}, which is not on PATH, and run the install under it.`;
  return { concern: 'scanner-prefix', what, ...(absent.length > 0 && { instead }) };
}

async function inspectOne(install: Install, call: Call, deadline: number): Promise<Inspection & Change> {
  try {
    const job = { install, call, deadline, env: environmentOf(install, call), inputs: new Inputs(install, call) };
    const inspection = await inspect(job);
    const scanners = inspection.resolution ? missingScanners(job) : [];
    if (scanners.length > 0) inspection.objections.push(scannerObjection(scanners, job));
    return { ...inspection, install, scanners };
  } catch (error) {
    if (error instanceof Refusal) return { objections: [error.objection], install, scanners: [] };
    throw error;
  }
}

export async function objectionsTo(installs: readonly Install[], call: Call): Promise<Objection[]> {
  const deadline = Date.now() + call.policy.supplyChain.timeoutSeconds * 1000;
  const results: (Inspection & Change)[] = [];
  const provided = new Set<string>();
  for (const install of installs.flatMap((each) => asSeenFromHere(each) ?? [])) {
    // `npm install -D prisma && npx prisma init` fetches once.
    const prefersLocal = install.into === 'temporary' && (install.client === 'npm' || install.client === 'bun');
    if (prefersLocal && install.specs.every((spec) => provided.has(spec) && !splitSpec(spec)[1])) continue;
    const result = await inspectOne(install, call, deadline);
    results.push(result);
    if (install.into === 'temporary' || install.ecosystem !== 'npm' || !result.resolution) continue;
    const { packages, commands } = result.resolution;
    for (const name of [...packages.map((item) => item.name), ...commands]) provided.add(name);
  }
  const { action } = call.event;
  const changes = results.filter(({ redirect, scanners }) => redirect || scanners.length > 0);
  const command =
    action.type === 'shell' && changes.length > 0 ? rewrite(action.command, changes, call.places.cwd) : undefined;
  return results.flatMap(({ objections, redirect }) =>
    objections.map((objection) => {
      const isCured = objection.concern === 'scanner-prefix' || (objection.concern === 'age' && redirect);
      if (!isCured || !command) return objection;
      const reach = redirect?.specs?.length === 0 ? ' (which chooses every version anew)' : '';
      const purpose = redirect?.repair?.purpose ?? 'The lockfile holds it and is not committed. Move it back';
      const instead = `${purpose} with \`${command}\`${reach}, then repeat this command.`;
      return { ...objection, rewrite: command, ...(objection.concern === 'age' && redirect?.repair && { instead }) };
    }),
  );
}
