import { CreateSchema1798761600000 } from './1798761600000-create-schema.js';

export const MIGRATIONS = [CreateSchema1798761600000];
