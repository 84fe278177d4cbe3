import { verdictTable } from '../support/fixture.ts';

const T = 'pull_request_target';
const CI = '.github/workflows/ci.yml';
const write = (content, file_path = '.github/workflows/pr.yaml') => ({ tool: 'Write', input: { file_path, content } });
const edit = (before, old_string, new_string) => ({
  tool: 'Edit',
  input: { file_path: CI, old_string, new_string },
  files: { [CI]: before },
});
const withTrigger = (command) => ({ command, files: { [CI]: `on: ${T}\nname: a\n` } });
const stored = (command) => ({ command, files: { 'template/workflows/a.yml': `on: ${T}\n` } });

verdictTable('workflow-posture-check', {
  deny: [
    ...[
      `on:\n  - push\n  - ${T}\n`,
      `on: {${T}}\n`,
      `# note\ron:\r  ${T}:\r`,
      `'on':\n  ? ${T}\n`,
      `on: "pull_request_\\\n  target"\n`,
      `on: >-\n  ${T}\n`,
      `on: !!str ${T}\n`,
      `x: &t ${T}\non: [*t]\n`,
      `%YAML 1.1\n---\non: ${T}\n`,
      `on:\n  <<: {${T}: {}}\n`,
      `\uFEFFon:\r\n  ${T}:\r\n`,
      `on:\n\t${T}:\njobs: [\n`,
    ].map((content) => write(content)),
    edit('on: pull_request\n', 'request', 'request_target'),
    edit(`on:\n  push:\n  # ${T}:\n`, '# ', ''),
    `printf 'on:\\n' > ${CI}; echo '  ${T}:' >> ${CI}`,
    `echo 'on: ${T}' | tee ${CI}`,
    `perl -pi -e 's/push/${T}/' ${CI}`,
    `sed 's/push/${T}/' ${CI} > /tmp/a && mv /tmp/a ${CI}`,
    `awk '{ sub(/push/, "${T}"); print }' ${CI} > /tmp/a && mv /tmp/a ${CI}`,
    `yq -i '.on.${T} = {}' ${CI}`,
    `find .github -name '*.yml' -exec sed -i 's/push/${T}/' {} +`,
    `grep -rl push .github/workflows | xargs sed -i 's/push/${T}/'`,
    `python3 -c "p = '${CI}'; s = open(p).read(); open(p, 'w').write(s.replace('push', '${T}'))"`,
    `apply_patch <<'E'\n*** Begin Patch\n*** Update File: ${CI}\n-on: push\n+on: ${T}\n*** End Patch\nE`,
    stored('cp template/workflows/a.yml .github/workflows/'),
    stored('cp -r template/workflows .github/'),
    stored('ln -s ../../template/workflows/a.yml .github/workflows/a.yml'),
  ],
  pass: [
    write(`on: push\njobs:\n\ta:\n\t\trun: echo ${T}\n`),
    write(`on: push\njobs:\n  a:\n    if: github.event_name != '${T}'\n    steps:\n      - run: echo ${T}\n`),
    write(`on:\n  push:\n    branches: [${T}]\n`),
    write(`on: ${T}\n`, '.github/workflows/README.md'),
    edit(`on: ${T}\nname: a\n`, 'name: a', 'name: b'),
    edit(`on: ${T}\n`, '_target', ''),
    withTrigger(`yq -i 'del(.on.${T})' ${CI}`),
    withTrigger(`mv ${CI} .github/workflows/renamed.yml`),
    withTrigger(`find .github -name '*.yml' -exec sed -i 's/${T}/pull_request/' {} +`),
    `sed -i '1i # never ${T}' ${CI}`,
    `grep -rn ${T} .github/workflows`,
    `find docs -name '*.md' -exec sed -i 's/x/${T}/' {} +`,
  ],
});
