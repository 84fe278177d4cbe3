import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { isEnvFileName, SECRET_PLACES } from '../lib/secret-places.ts';
import { holdsToken, isSecretName, maskSecrets } from '../lib/secrets.ts';

const words = (list: string) => list.trim().split(/\s+/);

test('names that hold a secret', () => {
  const names = words(`GITHUB_TOKEN GH_PAT OPENAI_API_KEY apiKey AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD DB_PASS
    SSHPASS DATABASE_URL REDIS_URL SLACK_WEBHOOK_URL SENTRY_DSN client-secret npm_config__authToken SECRET_KEY_BASE
    AZURE_STORAGE_CONNECTION_STRING STRIPE_KEY TOKEN PASSWORD VAULT_SECRET_ID GITHUB_TOKEN2 APP_SECRETS`);
  assert.deepEqual(
    names.filter((name) => !isSecretName(name)),
    [],
  );
});

test('names that only sound like it', () => {
  const names = words(`PATH PWD OLDPWD HOME SSH_AUTH_SOCK GIT_AUTHOR_NAME AWS_ACCESS_KEY_ID TOKEN_FILE MAX_TOKENS
    TOKENIZERS_PARALLELISM NEXT_PUBLIC_API_KEY STRIPE_PUBLISHABLE_KEY KEYBOARD CACHE_KEY AUTH_URL XAUTHORITY key PASS
    GOOGLE_APPLICATION_CREDENTIALS PASS_COUNT TESTS_PASS AUTH_PROVIDER TOKEN_EXPIRY SKIP_AUTH HAS_API_KEY ISSUE_KEY
    SSH_ASKPASS PASSWORD_STORE_DIR API_URL`);
  assert.deepEqual(names.filter(isSecretName), []);
});

const VALUE = 'v4lue9Zq';
const HIDING_PLACES = [
  (secret) => `API_KEY=${secret} npm start`,
  (secret) => `export DB_PASSWORD="${secret} and more"`,
  (secret) => `deploy --token ${secret}`,
  (secret) => `deploy --client-secret='${secret}'`,
  (secret) => `curl -H "Authorization: Basic ${secret}" x`,
  (secret) => `curl -H 'X-Api-Key: ${secret}' x`,
  (secret) => `curl -u me:${secret} x`,
  (secret) => `curl "https://x/?a=1&access_token=${secret}"`,
  (secret) => `curl "https://x/?key=${secret}"`,
  (secret) => `curl -d '{"password": "${secret}"}' x`,
  (secret) => `curl -d "{\\"password\\":\\"${secret}\\"}" x`,
  (secret) => `psql postgres://me:${secret}@db/app`,
  (secret) => `mysql -u root -p${secret} app`,
  (secret) => `sshpass -p ${secret} ssh box`,
  (secret) => `docker login -u me -p ${secret}`,
  (secret) => `redis-cli -a ${secret} ping`,
  (secret) => `ALTER USER me PASSWORD '${secret}'`,
  (secret) => `aws configure set aws_secret_access_key ${secret}`,
  (secret) => `npm config set //host/:_authToken=${secret}`,
  (secret) => `echo ${secret} | docker login --password-stdin`,
  (secret) => `gh secret set DEPLOY --body ${secret}`,
  (secret) => `machine x login me password ${secret}`,
  (secret) => `-----BEGIN RSA PRIVATE KEY-----\n${secret}\n-----END RSA PRIVATE KEY-----`,
  (secret) => `echo ghp_${secret}${secret}`,
];

test('a secret is masked wherever commands put one', () => {
  const leaks = HIDING_PLACES.map((place) => maskSecrets(place(VALUE))).filter((text) => text.includes(VALUE));
  assert.deepEqual(leaks, []);
});

test('any value is masked, and masking twice changes nothing', async () => {
  const property = fc.property(
    fc.constantFrom(...HIDING_PLACES),
    fc.stringMatching(/^Z[A-Za-z0-9_]{11,40}$/),
    (place, secret) => {
      const masked = maskSecrets(place(secret));
      assert.ok(!masked.includes(secret), masked);
      assert.equal(maskSecrets(masked), masked);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('ordinary text is left alone', () => {
  for (const text of [
    'git commit -m "Refresh the token when it expires"',
    'git commit -m "Fix the password reset form"',
    'git checkout 3f786850e387550fdab836ed7e6dc881de23001b',
    'mkdir -p src/auth && docker run -p 80:80 app',
    'API_KEY=$OTHER_KEY npm start',
    'git clone git@example.com:me/app.git',
    'echo "$TOKEN" | docker login --password-stdin',
    'sort --key=2 data.txt',
    'docker run -u 1000:1000 app',
  ]) {
    assert.equal(maskSecrets(text), text);
  }
});

test('a token is told by its shape', () => {
  assert.ok(holdsToken(`{"primaryApiKey": "sk-${'a1'.repeat(20)}"}`));
  assert.ok(!holdsToken('{"firstTokenDate": "2025-01-01", "branch": "task-force"}'));
});

// A quadratic pattern would need hours for these, so the runner's time limit is the check; bench/ has the figures.
test('a megabyte of near misses is masked in one pass', { timeout: 60_000 }, () => {
  for (const unit of [
    'a',
    'a=',
    'token ',
    '://',
    '://a:',
    'mysql ',
    'login ',
    '-----BEGIN ',
    'A ',
    'eyJ-',
    ' -u',
    'echo a ',
    'a_',
  ]) {
    const text = `${unit.repeat(1_000_000 / unit.length)}\nAPI_KEY=${VALUE}`;
    assert.ok(!maskSecrets(text).includes(VALUE), unit);
    assert.equal(isSecretName(unit.repeat(1_000_000 / unit.length)), false);
  }
});

test('environment files are told from their templates', () => {
  assert.deepEqual(
    words('.env .env.local .env.production.local prod.env .dev.vars .env-prod .ENV').filter(
      (name) => !isEnvFileName(name),
    ),
    [],
  );
  assert.deepEqual(
    words('.env.example .env.local.sample example.env .env.dist env.ts .env.d.ts .environment').filter(isEnvFileName),
    [],
  );
});

test('every secret place is a plain path, listed once', () => {
  const paths = SECRET_PLACES.map(({ path }) => path);
  assert.deepEqual(
    paths.filter((path) => !/^~?\/[^*?\n]*[^\s/]$/.test(path)),
    [],
  );
  assert.equal(new Set(paths).size, paths.length);
});
