// Clouds, hosting services and forges.
import type { Rule } from '../../lib/guard.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { tableRule } from './table-rule.ts';

// Subcommands that change only the tool's own set-up on this machine.
const LOCAL =
  /^(?:config|configure|configurations|components|alias|extensions?|auth|context|plugins?(?::\w+)?|cache|local)$/;

const isLocal = ({ args }: Invocation): boolean => LOCAL.test(args[0] ?? '') || args.includes('--local');

export const CLOUD_RULES: Rule[] = [
  tableRule({
    id: 'infrastructure/cloud-delete',
    does: 'deletes cloud resources or stored objects',
    instead: 'List or describe what it covers, or use its dry run, and let the user confirm.',
    commands: {
      aws: [
        's3 rm|rb',
        's3 sync --delete',
        '* delete|delete-*|batch-delete-*|admin-delete-*|force-delete-*|terminate-*|purge-*|deregister-*',
        '* schedule-key-deletion|close-account|release-address|remove-account-from-organization',
      ],
      gcloud: [
        '... delete|destroy|purge|bulk-delete',
        'alpha|beta? storage rm',
        'storage rsync --delete-unmatched-destination-objects',
      ],
      gsutil: ['rm|rb', 'rsync -d !-n'],
      bq: ['rm'],
      az: ['... delete|delete-batch|purge', 'storage remove', 'deployment ... create --mode=complete'],
      azcopy: ['remove|rm', 'sync --delete-destination'],
      'doctl hcloud linode-cli vultr-cli scw oci ibmcloud openstack civo exo aliyun databricks confluent': [
        '... delete|destroy|terminate|rm|bulk-delete|*-delete',
      ],
      s3cmd: ['rm|rb|del !-n', 'sync --delete|--delete-removed !-n'],
      's5cmd mc mcli b2': ['rm|rb|del', 'sync --delete', 'mirror --remove', 'bucket delete'],
      rclone: ['delete|deletefile|purge|sync|bisync|cleanup !-n'],
      'restic borg kopia': ['forget|prune|delete !-n', 'snapshot delete'],
      'vault consul': ['kv? delete|destroy', 'kv metadata delete', 'secrets disable'],
    },
    unless: isLocal,
    stops: [
      'aws --profile prod ec2 terminate-instances --instance-ids i-1',
      'gcloud sql instances delete db',
      'az group delete -n shop',
    ],
    passes: [
      'aws s3 rm s3://b --recursive --dryrun',
      'aws s3 rm help',
      'gcloud config configurations delete old',
      'az vm list',
    ],
  }),
  tableRule({
    id: 'infrastructure/hosting-delete',
    does: 'deletes a hosted app, its data or its settings',
    instead: 'List what it covers, and let the user confirm.',
    commands: {
      'vercel vc': ['remove|rm', 'project|projects|domains|dns|env|certs|blob|alias rm|remove|del'],
      'netlify ntl': ['*:delete|env:unset', 'api delete*'],
      heroku: ['destroy|*:destroy|pg:reset|pg:backups:delete|pg:backups:restore|addons:remove|apps:delete'],
      'fly flyctl': ['... destroy|delete', 'apps|volumes|volume|vol|machine|machines rm|remove'],
      railway: ['... delete', 'down', 'volume|environment|project rm|remove'],
      wrangler: ['... delete'],
      'firebase firebase-tools': ['*:delete|database:remove|hosting:disable|*:destroy'],
      supabase: ['projects|branches|functions delete', 'storage rm'],
      'render koyeb neon neonctl pscale atlas upstash amplify eas modal dokku kamal': [
        '... delete|destroy|*:delete|*:destroy',
      ],
      kamal: ['accessory|app? remove'],
      turso: ['db|group destroy'],
      eb: ['terminate'],
      stripe: ['delete', '* delete'],
    },
    unless: isLocal,
    stops: ['heroku pg:reset DATABASE', 'fly volumes destroy vol_1', 'npx wrangler d1 delete shop', 'vercel rm site'],
    passes: ['vercel ls', 'fly status', 'wrangler kv key delete k --local', 'heroku logs -n 50'],
  }),
  tableRule({
    id: 'infrastructure/forge-delete',
    does: 'deletes something from the forge that git does not hold',
    instead: 'Close or archive it instead, or let the user confirm.',
    commands: {
      'gh glab tea': [
        'repo|release|issue|gist|project|run|codespace|label|mr|ci|snippet delete|delete-asset|item-delete|field-delete',
        'secret|variable|ssh-key|gpg-key delete|remove',
        'repo deploy-key delete',
      ],
    },
    stops: ['gh repo delete acme/app --yes', 'gh release delete v1', 'gh secret remove TOKEN'],
    passes: ['gh cache delete --all', 'gh pr create --title delete', 'gh issue list --search delete'],
  }),
];
