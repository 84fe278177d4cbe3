// Publishing, which no registry lets one take back.
import type { Rule } from '../../lib/guard.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { tableRule, UNLESS_DRY } from './table-rule.ts';

const GRADLE = 'publish|publishPlugins|publishToSonatype|publishToMavenCentral|publish*To*Repository';

const toThisMachine = ({ args }: Invocation): boolean =>
  args.some((arg) => /^(?:--[\w-]+=)?https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)/.test(arg));

export const RELEASE_RULES: Rule[] = [
  tableRule({
    id: 'infrastructure/publish',
    does: 'publishes or withdraws a package, which others may fetch at once and which cannot be taken back',
    instead: 'Check the package with `--dry-run` or by packing it, and let the user confirm the release.',
    commands: {
      'npm pnpm bun lerna changeset jsr deno': ['recursive? publish|unpublish|deprecate'],
      yarn: ['npm? publish', 'workspace * npm? publish', 'workspaces foreach npm publish'],
      'semantic-release release-it np': ['!-d|--version|-v|--no-publish|--no-npm'],
      cargo: ['workspaces? publish !-n', 'yank !--undo', 'release --execute|-x'],
      twine: ['upload'],
      'uv poetry hatch flit pdm rye maturin vsce ovsx': ['publish|upload|unpublish'],
      'python python3': ['setup.py ... upload'],
      gem: ['push|yank'],
      rake: [`.. release ${UNLESS_DRY.rake}`],
      'dotnet nuget': ['nuget? push|delete'],
      'mvn mvnw': ['.. deploy|deploy:deploy|deploy:deploy-file|release:perform'],
      'gradle gradlew': [`.. ${GRADLE}|${GRADLE.replace(/publish/g, '*:$&')} ${UNLESS_DRY.gradle}`],
      // As in `+publish`, `core/publish` and `'clean; publish'`.
      sbt: ['.. *publish|*publishSigned|ci-release'],
      'dart flutter': ['pub publish !-n'],
      mix: ['hex.publish'],
      pod: ['trunk push|delete'],
      'cabal stack': ['upload'],
      goreleaser: ['release !--snapshot|--skip=publish'],
    },
    unless: toThisMachine,
    stops: ['npm publish', 'pnpm -r publish', 'cargo publish -p core', 'python3 -m twine upload dist/a.whl'],
    passes: ['npm publish --dry-run', 'npm pack', 'npm view publish', 'npm publish --registry http://localhost:4873'],
  }),
];
