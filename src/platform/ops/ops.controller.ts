// Health, status and metrics.
import { Controller, Get, Header } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Registry } from 'prom-client';
import { ForAdmins } from '../auth/admin.guard.js';
import { Database } from '../database/database.js';
import { Operation, Shown } from '../http/api-docs.js';
import { Jobs } from '../jobs.js';
import { unavailable } from '../problem.js';
import { Status, StatusView } from './status.js';

class HealthView {
  @Shown('ok') status!: string;
}

@ApiTags('Operations')
@Controller()
export class OpsController {
  constructor(
    private readonly database: Database,
    private readonly jobs: Jobs,
    private readonly status: Status,
  ) {}

  @Get('health/live')
  @Operation('See that the process runs', { returns: HealthView })
  checkLive(): HealthView {
    return { status: 'ok' };
  }

  @Get('health/ready')
  @Operation('See that this instance can answer buyers', {
    description:
      'Only MySQL counts. Without RabbitMQ the sweep records orders, and without Redis sales ' +
      'are still shown and `direct` ones still sell.',
    returns: HealthView,
  })
  checkReady(): HealthView {
    if (this.jobs.stopping) throw unavailable('This instance is stopping');
    if (!this.database.isUp) throw unavailable('MySQL is unavailable');
    return { status: 'ok' };
  }

  @Get('v1/admin/status')
  @ForAdmins()
  @Operation('Read the backlog and the health of the servers', { returns: StatusView })
  readStatus(): Promise<StatusView> {
    return this.status.read();
  }

  @Get('metrics')
  @ForAdmins()
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  @Operation('Read Prometheus metrics', { produces: 'text/plain' })
  readMetrics(): Promise<string> {
    return this.status.forPrometheus();
  }
}
