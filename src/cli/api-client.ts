// Calls a running instance, as the demo and rehearsals do.
import { Agent as HttpAgent, request as httpRequest } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { reasonOf, StartupError } from '../platform/startup-error.js';

export interface Reply<Body> {
  status: number;
  /** A refusal has the fields of a problem instead. */
  body: Body & { code?: string; title?: string; detail?: string };
}

const TIMEOUT_MS = 60_000;

export class ApiClient {
  private readonly isSecure: boolean;
  private readonly agent: HttpAgent;

  private readonly url: string;

  constructor(url: string) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new StartupError(`${url} is not a URL that begins with http:// or https://`);
    }
    this.url = url.replace(/\/+$/, '');
    this.isSecure = url.startsWith('https:');
    this.agent = new (this.isSecure ? HttpsAgent : HttpAgent)({ keepAlive: true });
  }

  /** `route` is a method and a path, such as "GET /v1/activities". */
  call<Body>(route: string, credential: string, body?: object): Promise<Reply<Body>> {
    const [method, path = ''] = route.split(' ');
    const headers = {
      'content-type': 'application/json',
      ...(credential && { authorization: `Bearer ${credential}` }),
    };
    const options = { method, headers, agent: this.agent, timeout: TIMEOUT_MS };
    return new Promise((resolve, reject) => {
      const request = (this.isSecure ? httpsRequest : httpRequest)(this.url + path, options);
      request.on('response', (response) => {
        text(response)
          .then((json) => JSON.parse(json || '{}') as Reply<Body>['body'])
          .then((parsed) => resolve({ status: response.statusCode ?? 0, body: parsed }), reject);
      });
      request.on('timeout', () => request.destroy(new Error('no answer in time')));
      request.on('error', reject).end(body && JSON.stringify(body));
    });
  }

  /** Like `call`, where anything but success ends the command with one line. */
  async demand<Body>(route: string, credential: string, body?: object): Promise<Body> {
    const reply = await this.call<Body>(route, credential, body).catch((error: unknown) => {
      throw new StartupError(`Cannot reach Seckill at ${this.url}: ${reasonOf(error)}`);
    });
    if (reply.status < 300) return reply.body;
    throw new StartupError(`${route}: ${reply.body.detail ?? reply.body.title ?? reply.status}`);
  }
}
