// Marks a typed answer: true, false, or null if it is no answer at all.
// `question` has the value (or the payoffs) in `numbers`, and `bound`: "=", "<=", ">=" or "?".

const SIGNS = { "≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "==": "=", "~": "", "≈": "" };

function mark(typed, { numbers, bound }) {
  const plain = typed.normalize("NFKC").replace(/[−–—]/g, "-").replace("⁄", "/").trim();
  const [, written, rest] = plain.match(/^([<>=≤≥~≈]*)\s*(.*)$/s);
  const sign = SIGNS[written] ?? written;
  const words = numbers.length > 1
    ? rest.replace(/[()[\]]/g, " ").trim().split(/[\s,;]+/)
    : [rest.replace(/^([+-])\s+/, "$1").replace(/\s*\/\s*/, "/").replace(",", ".")];
  const given = words.map(readNumber);
  if (given.includes(null) || given.length !== numbers.length) return null;
  const agrees = given.every(({ value, slack }, place) => {
    const wanted = Number(numbers[place]);
    return value === wanted || Math.abs(value - wanted) <= slack + 1e-12 * Math.abs(value) && isFinite(value);
  });
  return agrees && (!sign || sign === (bound === "?" ? "=" : bound));
}

// With two decimals or more, a number stands for all that round to it: 2.33 is right for 7/3.
function readNumber(word) {
  const infinite = word.match(/^([+-]?)(?:(?:math|np|numpy)\.|\\)?(∞|inf|infty|infinity)$/i);
  if (infinite) return { value: Number(`${infinite[1]}Infinity`), slack: 0 };
  const fraction = word.match(/^([+-]?\d+)\/(0*[1-9]\d*)$/);
  if (fraction) return { value: fraction[1] / fraction[2], slack: 0 };
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(word) || Math.abs(word) > 1e300) return null;
  const decimals = word.match(/\.(\d*)$/)?.[1].length ?? 0;
  return { value: Number(word), slack: decimals > 1 && Number(word) ? 0.5 * 10 ** -decimals : 0 };
}
