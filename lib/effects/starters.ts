// Programs whose operands are commands to run.
import type { Program } from './program.ts';

export const STARTERS: Program[] = [
  {
    names: 'concurrently hyperfine',
    valued: '-n --names -c --prefix-colors -s --success -w --warmup -r --runs --export-json --export-markdown',
    effects({ operands }, record) {
      for (const command of operands) record.run(command);
    },
  },
  {
    names: 'shx wsl',
    valued: '-d --distribution -u --user --cd',
    stopAtOperand: true,
    effects: ({ operands }, record) => operands.length > 0 && record.run(operands),
  },
];
