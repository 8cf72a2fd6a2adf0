// The yardstick: bare node:http with a fixed reply.
import { serve } from './serve.js';

const BODY = '{"status":"ok"}';
const HEADERS = { 'content-type': 'application/json', 'content-length': BODY.length };

serve((_, response) => response.writeHead(200, HEADERS).end(BODY));
