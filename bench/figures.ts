// Collects measurements and prints their medians.
export type Unit = '/s' | 'ms' | 'MB' | '%';

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? NaN;
}

export const BARE = 'Bare node:http';

interface Row {
  unit: Unit;
  values: number[];
  /** For rates: each value over the bare rate of its own moment. */
  ratios: number[];
}

export class Figures {
  private readonly rows = new Map<string, Row>();

  /** `bareRate` is for a rate that has a bare reading of its own. */
  add(name: string, value: number, unit: Unit, bareRate?: number): void {
    const row = this.rows.get(name) ?? { unit, values: [], ratios: [] };
    this.rows.set(name, row);
    row.values.push(value);
    if (bareRate) row.ratios.push(value / bareRate);
    console.error(`  ${name}: ${format(value)} ${unit}`);
  }

  /**
   * Takes a new bare rate, and holds the rates since the last one against the mean of the two. A
   * shared machine's speed can halve within a minute, so one reading a round would not do.
   */
  addBare(rate: number): void {
    const around = (rate + (this.rows.get(BARE)?.values.at(-1) ?? rate)) / 2;
    for (const [name, { unit, values, ratios }] of this.rows) {
      if (unit !== '/s' || name === BARE) continue;
      ratios.push(...values.slice(ratios.length).map((value) => value / around));
    }
    this.add(BARE, rate, '/s');
  }

  median(name: string): number {
    return percentile(this.rows.get(name)?.values ?? [], 0.5);
  }

  /** Runs `work` and notes how long it took. */
  async time<T>(name: string, work: () => Promise<T>): Promise<T> {
    const startedAt = performance.now();
    const result = await work();
    this.add(name, performance.now() - startedAt, 'ms');
    return result;
  }

  toMarkdown(): string {
    const lines = [...this.rows].map(([name, { unit, values, ratios }]) => {
      const median = this.median(name);
      const ratio = ratios.length > 0 ? percentile(ratios, 0.5).toPrecision(2) : '';
      const range = `${format(Math.min(...values))} to ${format(Math.max(...values))}`;
      return `| ${name} | ${format(median)} ${unit} | ${ratio} | ${values.length > 1 ? range : ''} |`;
    });
    return ['| Work | Median | Of bare | Range |', '| --- | --: | --: | --: |', ...lines].join(
      '\n',
    );
  }
}

function format(value: number): string {
  return value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 1 : 0 });
}
