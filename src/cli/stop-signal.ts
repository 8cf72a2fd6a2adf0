// Ctrl-C, a closed terminal, and the SIGTERM of a process manager.
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
/** Under the 30 s after which Kubernetes kills a process. */
const STOP_WITHIN_MS = 25_000;

/** Stops in good order on a signal, then exits. Further signals change nothing: npm repeats them. */
export function stopOnSignal(stop: () => Promise<void>): void {
  let isStopping = false;
  const onSignal = (): void => {
    if (isStopping) return;
    isStopping = true;
    setTimeout(() => process.exit(1), STOP_WITHIN_MS);
    void stop().then(() => process.exit(0));
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
}
