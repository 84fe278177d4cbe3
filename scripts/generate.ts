import { writeFileSync } from 'node:fs';
import { INSTALL_ROOT } from '../lib/places.ts';
import { GENERATED } from './generated.ts';

for (const [path, text] of Object.entries(GENERATED)) writeFileSync(`${INSTALL_ROOT}/${path}`, text);
