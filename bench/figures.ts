// Collects measurements and prints their medians.
export type Unit = '/s' | 'ms' | 'MB' | '%';

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? NaN;
}

export const BARE = 'Bare node:http';

export class Figures {
  private readonly rows = new Map<string, { unit: Unit; values: number[] }>();

  add(name: string, value: number, unit: Unit): void {
    const row = this.rows.get(name) ?? { unit, values: [] };
    this.rows.set(name, row);
    row.values.push(value);
    console.error(`  ${name}: ${format(value)} ${unit}`);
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
    const lines = [...this.rows].map(([name, { unit, values }]) => {
      const median = this.median(name);
      const ratio = unit === '/s' ? (median / this.median(BARE)).toFixed(2) : '';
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
