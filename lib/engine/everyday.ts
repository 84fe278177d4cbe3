// Harmless calls in the shapes that agents send. V8 throws compiled code away when it meets a shape that it has not seen.
import type { Example } from '../guard.ts';

export const EVERYDAY: readonly Example[] = [
  'cd src && git log -3 "$X" 2>&1 | grep -n a > /tmp/a; for f in *.js; do echo "$(cat $f)"; done',
  { tool: 'Read', input: { file_path: 'README.md' } },
  { tool: 'Write', input: { file_path: 'src/shop.js', content: 'export const price = 3;\n' } },
  { tool: 'Edit', input: { file_path: 'README.md', old_string: '', new_string: 'Shop' } },
  { tool: 'Grep', input: { pattern: 'price', path: 'src', output_mode: 'content' } },
  { tool: 'mcp__shop__search', input: { query: 'price' } },
  'git -C {project} status --short && git diff --stat HEAD~1 -- src/ | tail -n 20',
  `git add -A && git commit -m "$(cat <<'END'\nPrices — now in € ✓\n\n${'A line with a `word` in it.\n'.repeat(50)}END\n)"`,
  String.raw`grep -rn "price\|total \"x\"" --include='*.ts' {project}/src 2>/dev/null | head -30 || echo "none: $?"`,
  String.raw`find . -type f \( -name '*.md' -o -name "*.txt" \) -not -path './dist/*' -exec wc -l {} \; | sort -rn`,
  `ls -la ~/app/src/{a,b}/ /home; sed -n '10,40p' README.md | awk '{print $1}' | xargs -n 1 echo`,
  'CI=1 timeout 60 npm run test -- --run \\\n  src/shop.test.js 2>&1 | tail -5 # the slow one',
  `python3 -c "import json\nprint(json.load(open('package.json'))['name'])" && node -e 'console.log(1)'`,
  'n=$(ls | wc -l); if [ -d "${HOME}/app" ] && [[ $n -gt 1 ]]; then (cd .. && pwd); else echo $((n + 1)) >&2; fi',
  'cat > /tmp/notes.txt <<END\nfor $USER\nEND\nwhile read -r line; do printf "%s\\n" "${line%.*}"; done < /tmp/notes.txt',
  `gh pr view 12 --json title --jq '.title'; curl -s http://localhost:3000/health | jq . && go test ./... -run Shop`,
  'mkdir -p /tmp/shop && cp README.md /tmp/shop/ && bash -c "cat /tmp/shop/README.md" &',
];
