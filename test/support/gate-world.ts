// A scratch home and project whose every registry and feed is on loopback, for judging installs and really running them.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { guard } from '../../hooks/supply-chain-guard.ts';
import type { ToolEvent } from '../../lib/event.ts';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { judge } from '../../lib/verdict/judge.ts';
import { type Release, startNpmRegistry } from './npm-registry.ts';
import { type Flaw, startOsv } from './osv-server.ts';
import { type PythonRelease, startPythonIndex } from './python-index.ts';
import { endProcessesIn } from './waiting.ts';

export const HOURS_4 = 1 / 6 + 0.001;

export interface Setup {
  npm?: Release[];
  python?: PythonRelease[];
  flaws?: Flaw[];
  /** Put on PATH under these names. */
  programs?: Record<string, string>;
  /** More folders for PATH. */
  path?: string[];
}

export type GateWorld = Awaited<ReturnType<typeof createGateWorld>>;

export async function createGateWorld(setup: Setup = {}) {
  const [registry, index, osv] = await Promise.all([
    startNpmRegistry(setup.npm),
    startPythonIndex(setup.python),
    startOsv(setup.flaws),
  ]);
  const root = realpathSync(mkdtempSync(`${tmpdir()}/parapet-gate-`));
  const home = `${root}/home`;
  const project = `${home}/project`;
  const pathOf = (path: string) => resolve(project, path.replace(/^~/, home));
  const write = (path: string, content: string | object, mode = 0o644) => {
    mkdirSync(dirname(pathOf(path)), { recursive: true });
    writeFileSync(pathOf(path), typeof content === 'string' ? content : JSON.stringify(content, null, 2), { mode });
  };
  const env: Record<string, string> = {
    HOME: home,
    PATH: [`${root}/bin`, ...(setup.path ?? []), dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    UV_PYTHON_DOWNLOADS: 'never',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  };
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: project,
      env,
      encoding: 'utf8',
    });
  const policy = (supplyChain: object = {}, rest: object = {}) =>
    write('~/.parapet/policy.json', { supplyChain: { osvUrl: osv.url, ...supplyChain }, ...rest });

  mkdirSync(`${root}/bin`);
  for (const [name, target] of Object.entries(setup.programs ?? {})) symlinkSync(target, `${root}/bin/${name}`);
  write(
    '~/.npmrc',
    `registry=${registry.url}/\naudit=false\nfund=false\nupdate-notifier=false\nprefix=${home}/global\n`,
  );
  write('~/.yarnrc', `registry "${registry.url}/"\ndisable-self-update-check true\n`);
  write(
    '~/.yarnrc.yml',
    `npmRegistryServer: "${registry.url}"\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\nnodeLinker: node-modules\nenableImmutableInstalls: false\nnpmMinimalAgeGate: 0\n`,
  );
  write('~/.config/pnpm/config.yaml', 'minimumReleaseAge: 0\nupdateNotifier: false\n');
  write('~/.config/pip/pip.conf', `[global]\nindex-url = ${index.simple}\n`);
  write('~/.config/uv/uv.toml', `[[index]]\nurl = "${index.simple}"\ndefault = true\n`);
  write('package.json', { name: 'project', version: '1.0.0', private: true });
  write('.gitignore', 'node_modules\n.venv\n.yarn\n');
  policy();
  git('init', '-q', '-b', 'main');

  const eventOf = (command: string, cwd = '.'): ToolEvent => ({
    kind: 'before-tool',
    host: 'claude',
    sessionId: 'gate',
    cwd: pathOf(cwd),
    projectDir: project,
    env,
    unattended: false,
    holdsAsk: true,
    tool: 'Bash',
    input: { command },
    action: { type: 'shell', command },
  });

  const output = (program: string, args: string[], cwd: string, input = '') =>
    new Promise<string>((done, fail) => {
      const child = execFile(program, args, { cwd: pathOf(cwd), env }, (error, stdout, stderr) =>
        error ? fail(new Error(`${args.join(' ')} failed\n${stdout}${stderr}`)) : done(stdout),
      );
      // A program may have ended before its input is written.
      child.stdin?.on('error', () => {}).end(input);
    });
  let usedEngine = false;

  const world = {
    registry,
    index,
    osv,
    root,
    home,
    project,
    env,
    write,
    git,
    policy,
    eventOf,
    read: (path: string) => readFileSync(pathOf(path), 'utf8'),
    exists: (path: string) => existsSync(pathOf(path)),
    remove: (path: string) => rmSync(pathOf(path), { recursive: true, force: true }),
    commit() {
      git('add', '-A');
      git('commit', '-q', '--allow-empty', '-m', 'Save');
    },
    async judge(command: string, { cwd = '.', rehearsal = false } = {}) {
      const { outcome, findings, call } = await judge(eventOf(command, cwd), [guard], { rehearsal });
      const rule = findings[0]?.rule.replace('supply-chain/', '');
      return { ...outcome, rule, rewrite: findings[0]?.rewrite, findings, call };
    },
    /** `expected` is `pass`, or a verdict and a rule: `deny age`. */
    async expect(command: string, expected: string, pattern?: RegExp, options = {}) {
      const result = await world.judge(command, options);
      const actual = result.verdict === 'pass' ? 'pass' : `${result.verdict} ${result.rule}`;
      assert.equal(actual, expected, `${command}\n${actual}, not ${expected}\n${result.message}`);
      if (pattern) assert.match(result.message, pattern);
      return result;
    },
    /** Denied for its age with a command that passes, which is returned. */
    async redirect(command: string, pattern?: RegExp) {
      const { rewrite, message } = await world.expect(command, 'deny age', pattern);
      assert.ok(rewrite, `no redirect for ${command}: ${message}`);
      await world.expect(rewrite, 'pass');
      return rewrite;
    },
    /** Through the real launcher and engine, which `close` stops. Gives what the host would read. */
    hook(command: string) {
      usedEngine = true;
      const payload = {
        session_id: 'gate',
        hook_event_name: 'PreToolUse',
        cwd: project,
        tool_name: 'Bash',
        tool_input: { command },
      };
      return output(`${INSTALL_ROOT}/bin/parapet-hook`, ['claude'], '.', JSON.stringify(payload));
    },
    /** Really runs it. */
    run: (command: string, cwd = '.') => output('bash', ['-c', command], cwd),
    async close() {
      if (usedEngine) await output(`${INSTALL_ROOT}/bin/parapet`, ['engine', 'stop'], '.');
      await Promise.all([registry.close(), index.close(), osv.close()]);
      endProcessesIn(home);
      rmSync(root, { recursive: true, force: true });
    },
  };
  return world;
}
