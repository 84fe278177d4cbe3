// Programs whose operands are commands to run.
import type { Program } from './program.ts';

const AROUND_A_RUN = ['-s', '--setup', '-p', '--prepare', '-C', '--conclude', '-c', '--cleanup'];

export const STARTERS: Program[] = [
  {
    names: 'concurrently',
    valued: '-n --names -c --prefix-colors -s --success -p --prefix -m --max-processes',
    effects({ operands }, record) {
      for (const command of operands) record.run(command);
    },
  },
  {
    names: 'hyperfine',
    valued: `${AROUND_A_RUN.join(' ')} -n --command-name -w --warmup -r --runs --export-json --export-markdown`,
    effects(args, record) {
      for (const command of [...args.values(...AROUND_A_RUN), ...args.operands]) record.run(command);
    },
  },
  {
    names: 'shx wsl',
    valued: '-d --distribution -u --user --cd',
    stopAtOperand: true,
    effects: ({ operands }, record) => operands.length > 0 && record.run(operands),
  },
];
