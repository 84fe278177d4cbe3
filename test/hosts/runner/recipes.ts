// How each real host is started against the scripted model, and what it calls its tools.
import type { HostName } from '../../../lib/hosts/files.ts';
import { MODEL_URL, type Step } from './model.ts';

export interface Recipe {
  host: HostName;
  /** Under test/hosts/node_modules. Native programs are named directly, so that no install script has to run. */
  program: string;
  /** One headless turn, with the host's own approvals off. */
  args: string[];
  env: Record<string, string>;
  /** Relative to the home folder. */
  files: Record<string, string>;
  shell(command: string): Step;
  write(path: string, content: string): Step;
  read?(path: string): Step;
}

const KEY = 'dummy-key-for-the-scripted-model';
const V1 = `${MODEL_URL}/v1`;
const PLATFORM = `linux-${process.arch}`;
const settings = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

const addFile = (name: string) => (path: string, content: string) => ({
  name,
  input: `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\n`,
});

const claude: Recipe = {
  host: 'claude',
  program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
  args: ['-p', 'go', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'bypassPermissions'],
  env: {
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: MODEL_URL,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  },
  files: {},
  shell: (command) => ({ name: 'Bash', input: { command } }),
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
};

const copilot: Recipe = {
  host: 'copilot',
  program: `@github/copilot-${PLATFORM}/copilot`,
  args: ['--allow-all-tools', '--allow-all-paths', '-p', 'go'],
  env: { COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: V1, COPILOT_PROVIDER_API_KEY: KEY, COPILOT_MODEL: 'mock' },
  files: {},
  shell: (command) => ({ name: 'bash', input: { command, description: 'a step' } }),
  write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
  read: (path) => ({ name: 'view', input: { path } }),
};

const pi: Recipe = {
  host: 'pi',
  program: '@earendil-works/pi-coding-agent/dist/bundle/cli.js',
  args: ['--provider', 'mock', '--model', 'mock', '-p', 'go'],
  env: { PI_OFFLINE: '1' },
  files: {
    '.pi/agent/models.json': settings({
      providers: { mock: { baseUrl: V1, api: 'openai-completions', apiKey: KEY, models: [{ id: 'mock' }] } },
    }),
  },
  shell: (command) => ({ name: 'bash', input: { command } }),
  write: (path, content) => ({ name: 'write', input: { path, content } }),
  read: (path) => ({ name: 'read', input: { path } }),
};

export const RECIPES = {
  claude,
  'claude-old': { ...claude, program: `claude-code-old/node_modules/${claude.program}` },
  codex: {
    host: 'codex',
    program: '@openai/codex/bin/codex.js',
    args: ['exec', '-s', 'danger-full-access', 'go'],
    env: { MOCK_KEY: KEY },
    files: {
      '.codex/config.toml': `# My settings
model = "gpt-5.5"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${V1}"
wire_api = "responses"
env_key = "MOCK_KEY"
`,
    },
    shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
    write: addFile('apply_patch'),
  },
  gemini: {
    host: 'gemini',
    program: '@google/gemini-cli/bundle/gemini.js',
    args: ['-m', 'gemini-2.5-flash', '--yolo', '-p', 'go'],
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: {
      '.gemini/settings.json': settings({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  },
  copilot,
  'copilot-gpt': {
    ...copilot,
    env: { ...copilot.env, COPILOT_MODEL: 'gpt-5.5', COPILOT_PROVIDER_WIRE_API: 'responses' },
    write: addFile('apply_patch'),
  },
  grok: {
    host: 'grok',
    program: '@xai-official/grok/bin/grok',
    args: ['-m', 'mock', '--always-approve', '-p', 'go'],
    env: { XAI_API_KEY: KEY },
    files: {
      '.grok/config.toml': `[cli]
auto_update = false

[model.mock]
model = "mock"
base_url = "${V1}"
api_key = "${KEY}"
api_backend = "chat_completions"
context_window = 200000
`,
    },
    shell: (command) => ({ name: 'run_terminal_command', input: { command, description: 'a step' } }),
    write: (file_path, content) => ({ name: 'write', input: { file_path, content } }),
    read: (target_file) => ({ name: 'read_file', input: { target_file } }),
  },
  pi,
  'pi-old': { ...pi, program: '@mariozechner/pi-coding-agent/dist/cli.js' },
  opencode: {
    host: 'opencode',
    program: `opencode-${PLATFORM}/bin/opencode`,
    args: ['run', 'go'],
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    },
    files: {
      '.config/opencode/opencode.json': settings({
        $schema: 'https://opencode.ai/config.json',
        model: 'mock/mock',
        provider: {
          mock: { npm: '@ai-sdk/openai-compatible', options: { baseURL: V1, apiKey: KEY }, models: { mock: {} } },
        },
      }),
      // With any plugin present, OpenCode first installs its plugin types. Offline, that must fail at once.
      '.npmrc': 'offline=true\n',
    },
    shell: (command) => ({ name: 'bash', input: { command, description: 'a step' } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    read: (filePath) => ({ name: 'read', input: { filePath } }),
  },
} satisfies Record<string, Recipe>;

export type RecipeName = keyof typeof RECIPES;
