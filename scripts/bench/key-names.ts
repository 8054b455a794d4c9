// The figures of docs/key-names.md: node --import tsx scripts/bench/key-names.ts [DRAWS]
import { showKey } from '../../src/model/keys/name.js';
import { FRESH_NAMES, ORDINARY_NAMES, SECOND_NAMES } from '../../test/keys/ordinary-names.js';
import { BORDERLINE_SHAPES, diceFrom, nameAround, SECRET_SHAPES } from '../../test/keys/secret-shapes.js';

const draws = Number(process.argv[2] ?? 100_000);

for (const names of [ORDINARY_NAMES, SECOND_NAMES, FRESH_NAMES]) {
  const masked = names.filter((name) => showKey(name, 'masked') !== name);
  console.log(`${names.length - masked.length} of ${names.length} ordinary names stay whole. Not: ${masked.join(' ')}`);
}

for (const [title, shape] of Object.entries({ ...SECRET_SHAPES, ...BORDERLINE_SHAPES })) {
  const dice = diceFrom(title);
  const leaks: string[] = [];
  for (let draw = 0; draw < draws; draw++) {
    const secret = shape(dice);
    const label = showKey(nameAround(secret, dice), 'masked');
    if (label.includes(showKey(secret, 'whole'))) leaks.push(label);
  }
  console.log(`${title}: ${leaks.length} of ${draws} whole. ${leaks.slice(0, 6).join(' ')}`);
}
