// What was likely meant by a word that is none of the choices.
import { closest, distance } from 'fastest-levenshtein';

const LONGEST_COMPARED = 100;

/** The choice that the word is a slip for: at most a third of its letters are wrong. */
export function slipFor(word: string, choices: readonly string[]): string | undefined {
  if (word.length > LONGEST_COMPARED || choices.length === 0) return undefined;
  const near = closest(word, choices);
  return distance(word, near) <= Math.ceil(word.length / 3) ? near : undefined;
}

/** A question that names the choice that the word is a slip for or a part of. If there is none, `otherwise`. */
export function suggestion(
  word: string,
  choices: readonly string[],
  otherwise = `Give one of ${choices.join(', ')}.`,
): string {
  const holding = choices.filter((choice) => word && choice.toLowerCase().includes(word.toLowerCase()));
  const meant = slipFor(word, choices) ?? (holding.length > 0 && closest(word, holding));
  return meant ? `Did you mean ${meant}?` : otherwise;
}
