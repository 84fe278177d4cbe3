// Infrastructure as code, clusters, container volumes and mirrored folders.
import { type Rule, rule } from '../../lib/guard.ts';
import { isThrowaway } from '../../lib/loss/throwaway.ts';
import { absolute } from '../../lib/paths.ts';
import { isTemporary } from '../../lib/places.ts';
import { parseArguments } from '../../lib/shell/arguments.ts';
import { RSYNC } from '../../lib/shell/options.ts';
import { isKnown } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';
import { tableRule } from './table-rule.ts';

export const DEPLOYMENT_RULES: Rule[] = [
  tableRule({
    id: 'infrastructure/destroy',
    does: 'tears down managed infrastructure or its state, with any data in it',
    instead: 'Show the user a plan first, such as `terraform plan -destroy` or `pulumi destroy --preview-only`.',
    commands: {
      'terraform tofu terragrunt': [
        'run-all|run|stack? run? destroy|destroy-all',
        'run-all|run? apply -destroy|--destroy',
        'state rm',
        'state push -force',
        'workspace delete',
      ],
      pulumi: ['destroy|down|dn', 'stack|env rm', 'state delete'],
      'cdk aws-cdk cdktf vagrant kops eksctl copilot azd': ['destroy|delete|down', 'app|env|svc|job delete'],
      'serverless sls sst': ['remove'],
      sam: ['delete'],
      'kind minikube k3d talosctl kubeadm colima limactl multipass': ['cluster? delete|destroy|reset'],
      'virsh lxc incus': ['delete|vol-delete|pool-delete', 'undefine --remove-all-storage'],
      nomad: ['job? stop -purge', 'volume delete'],
    },
    stops: ['terraform destroy', 'tofu -chdir=prod apply -destroy', 'pulumi stack rm prod', 'npx cdk destroy --all'],
    passes: [
      'terraform plan -destroy',
      'terraform destroy -help',
      'pulumi destroy --preview-only',
      'terraform state list',
    ],
  }),
  tableRule({
    id: 'infrastructure/cluster-delete',
    does: 'removes objects from a live cluster',
    instead: 'See what it covers with `kubectl get` or `--dry-run`, and let the user confirm.',
    commands: {
      'kubectl oc k3s microk8s minikube': [
        'kubectl? delete|delete-project|drain',
        'kubectl? replace --force',
        'kubectl? apply --prune',
      ],
      helm: ['uninstall|delete|del|un'],
      'helmfile skaffold tilt flux istioctl': ['destroy|delete|down|uninstall'],
      'argocd velero': ['... delete'],
      docker: ['stack rm|remove|down', 'service|secret rm|remove'],
    },
    stops: ['kubectl -n shop delete pvc data', 'helm uninstall api', 'kubectl apply --prune -f . --all'],
    passes: ['kubectl delete pod x --dry-run=client', 'kubectl auth can-i delete pods', 'helm list'],
  }),
  tableRule({
    id: 'infrastructure/volume-delete',
    does: 'removes volumes, and with them data that may exist nowhere else',
    instead: 'Leave the volumes: `docker compose down` without `-v` keeps them.',
    commands: {
      'docker podman nerdctl finch': [
        'volume rm|remove|prune',
        'system prune --volumes',
        'system reset',
        'compose down|rm -v|--volumes',
        'container? rm -v|--volumes',
      ],
      'docker-compose podman-compose sail': ['down|rm -v|--volumes|--volume'],
      supabase: ['stop --no-backup'],
      'ddev lando': ['delete|destroy'],
      'zfs zpool': ['destroy !-n'],
      btrfs: ['subvolume|sub delete|del'],
      'lvremove vgremove': [''],
    },
    stops: ['docker compose -f dev.yml down -v', 'docker volume prune -f', 'docker system prune -a --volumes'],
    passes: ['docker compose down', 'docker run --rm -v data:/data alpine ls', 'docker volume ls', 'docker rm web'],
  }),
  rule({
    id: 'infrastructure/mirror-delete',
    verdict: 'ask',
    why: '`rsync --delete` removes whatever the destination holds that the source does not.',
    instead: 'List what would go with `--dry-run --itemize-changes`, or copy without `--delete`.',
    stops: ['rsync -az --delete dist/ web:/srv/site/', 'rsync -a --delete-after dist/ src/'],
    passes: ['rsync -an --delete dist/ web:/srv/site/', 'rsync -a --delete src/ /tmp/copy/', 'rsync -a dist/ build/'],
    on: 'invocation',
    programs: 'rsync',
    matches(invocation, call) {
      const args = parseArguments(invocation.args, RSYNC);
      const destination = args.operands.length > 1 ? args.operands.at(-1) : undefined;
      if (!destination || !args.options.some(({ name }) => name.startsWith('--del') && name !== '--delay-updates'))
        return;
      if (args.has('-n', '--dry-run', '--list-only', '--help')) return;
      const what = `\`rsync --delete\` removes whatever ${shown(call.unknowns.show(destination))} holds that the source does not.`;
      if (invocation.remote || /^[^/]*:/.test(destination) || !isKnown(destination)) return what;
      const path = call.disk.resolve(absolute(destination, invocation.cwd));
      if (call.disk.namesIn(path).length === 0) return;
      if (isTemporary(path, call.places) && !call.places.temp.includes(path)) return;
      return Promise.resolve(isThrowaway(path, call)).then((isSpare) => !isSpare && what);
    },
  }),
];
