import { opaqueIdFault } from '../platform/http/text.js';
import { StartupError } from '../platform/startup-error.js';
import { buyerTokenSignerFor, readClientEnvironment } from './client-environment.js';

export async function printToken(buyerId: string): Promise<void> {
  const fault = opaqueIdFault(buyerId);
  if (fault) throw new StartupError(`The buyer's id ${fault}`);
  console.log(buyerTokenSignerFor(await readClientEnvironment())(buyerId));
}
