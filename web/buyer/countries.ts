// The countries that an address can be in, named by the browser so that no list has to be shipped.
import { locale } from './language.js';

const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
/** Groups and placeholders that have a code and a name too. */
const NOT_COUNTRIES = ['EU', 'EZ', 'QO', 'UN', 'XA', 'XB', 'ZZ'];

export function listCountries(): { code: string; name: string }[] {
  const names = new Intl.DisplayNames(locale, { type: 'region', fallback: 'none' });
  return (
    LETTERS.flatMap((first) => LETTERS.map((second) => first + second))
      // A retired code turns into its successor.
      .filter(
        (code) => new Intl.Locale(`und-${code}`).region === code && !NOT_COUNTRIES.includes(code),
      )
      .map((code) => ({ code, name: names.of(code) ?? '' }))
      .filter(({ name }) => name)
      .sort((a, b) => a.name.localeCompare(b.name, locale))
  );
}

export function likelyCountry(): string | undefined {
  return new Intl.Locale(navigator.language).maximize().region;
}
