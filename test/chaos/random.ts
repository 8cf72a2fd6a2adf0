import { createHash } from 'node:crypto';

/** Choices that follow from a seed. */
export class Random {
  private count = 0;

  constructor(private readonly seed: string | number) {}

  next(): number {
    return (
      createHash('sha256').update(`${this.seed} ${this.count++}`).digest().readUInt32BE() / 2 ** 32
    );
  }

  between(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }
}
