// The agent may not loosen, move or switch off what guards it. A person can: `!parapet …` at the host's prompt.
import type { Gate } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { killsEngine, looseningCommand, removesPackage, unpacksSnapshot } from './self-protection-guard/commands.ts';
import { hostSettingsCommand, hostWithoutHooks } from './self-protection-guard/host-commands.ts';
import { hooksOff, hostSettings } from './self-protection-guard/host-settings.ts';
import { ownFiles } from './self-protection-guard/own-files.ts';
import { prePushNotice, removesPrePush, skipsPrePush } from './self-protection-guard/pre-push.ts';

export const guard: Gate = {
  name: 'self-protection-guard',
  summary: "Denies the agent changing Parapet's code, policy or state, or switching its hooks off.",
  posture: 'closed',
  rules: [
    looseningCommand,
    ownFiles,
    killsEngine,
    removesPackage,
    hooksOff,
    hostWithoutHooks,
    skipsPrePush,
    removesPrePush,
    hostSettings,
    hostSettingsCommand,
    unpacksSnapshot,
  ],
  onStart: prePushNotice,
};

runAlone(guard, import.meta);
