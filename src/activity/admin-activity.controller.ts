// The admin routes for activities.
import {
  applyDecorators,
  Body,
  Controller,
  Delete,
  Get,
  Param,
  Patch,
  Post,
  Query,
} from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Clock, ForAdmins, Operation, pageOf, type List } from '../platform/index.js';
import { Activities } from './activities.js';
import { ActivityTable } from './activity-table.js';
import { ActivityCopy, ActivityEdit, ActivityInput, ActivityQuery } from './activity.dto.js';
import { ActivityIdParam, CopyExample, CreateExample, EditExample } from './activity.examples.js';
import { AdminActivityView, adminActivityViewOf } from './activity.view.js';
import type { StateFlag } from './state-flag.js';

function Change(summary: string, description: string): MethodDecorator {
  const returns = AdminActivityView;
  return applyDecorators(
    ActivityIdParam(),
    Operation(summary, { description, returns, problems: ['not_found', 'invalid_transition'] }),
  );
}

@ApiTags('Admin: activities')
@ForAdmins()
@Controller('v1/admin/activities')
export class AdminActivityController {
  constructor(
    private readonly activities: Activities,
    private readonly table: ActivityTable,
    private readonly clock: Clock,
  ) {}

  @Post()
  @CreateExample
  @Operation('Create a draft', {
    status: 201,
    returns: AdminActivityView,
    problems: ['already_exists'],
  })
  createActivity(@Body() input: ActivityInput): Promise<AdminActivityView> {
    return this.show(this.activities.create(input));
  }

  @Get()
  @Operation('List activities, newest first', { lists: AdminActivityView })
  async listAllActivities(@Query() query: ActivityQuery): Promise<List<AdminActivityView>> {
    return pageOf(
      await this.activities.list(query),
      query,
      ({ activity }) => activity.no,
      (flag) => adminActivityViewOf(flag, this.clock.now()),
    );
  }

  @Get(':id')
  @ActivityIdParam()
  @Operation('Read an activity', { returns: AdminActivityView, problems: ['not_found'] })
  readActivityAsAdmin(@Param('id') id: string): Promise<AdminActivityView> {
    return this.show(this.table.get(id));
  }

  @Patch(':id')
  @EditExample
  @Change(
    'Edit an activity',
    '`items` replaces the whole list. Publishing freezes SKUs, prices, currency, allocation, ' +
      'mode and shards, and limits may then only rise.',
  )
  editActivity(@Param('id') id: string, @Body() edit: ActivityEdit): Promise<AdminActivityView> {
    return this.show(this.activities.edit(id, edit));
  }

  @Post(':id/publish')
  @Change('Publish a draft', 'Buyers see it now, and can buy from `startsAt`.')
  publishActivity(@Param('id') id: string): Promise<AdminActivityView> {
    return this.show(this.activities.publish(id));
  }

  @Post(':id/pause')
  @Change('Pause a sale', 'No new orders are taken. Holds run on.')
  pauseActivity(@Param('id') id: string): Promise<AdminActivityView> {
    return this.show(this.activities.pause(id));
  }

  @Post(':id/resume')
  @Change('Resume a sale', 'Ends a pause.')
  resumeActivity(@Param('id') id: string): Promise<AdminActivityView> {
    return this.show(this.activities.resume(id));
  }

  @Post(':id/close')
  @Change('End a sale now', 'This is final. Holds run on and can still be paid.')
  closeActivity(@Param('id') id: string): Promise<AdminActivityView> {
    return this.show(this.activities.close(id));
  }

  @Post(':id/copy')
  @ActivityIdParam()
  @CopyExample
  @Operation('Copy an activity into a new draft', {
    description: 'The copy lasts as long as the original, unless `endsAt` is given.',
    status: 201,
    returns: AdminActivityView,
    problems: ['not_found', 'already_exists'],
  })
  copyActivity(@Param('id') id: string, @Body() input: ActivityCopy): Promise<AdminActivityView> {
    return this.show(this.activities.copy(id, input));
  }

  @Delete(':id')
  @ActivityIdParam('winter-drop')
  @Operation('Delete a draft', { status: 204, problems: ['not_found', 'invalid_transition'] })
  deleteActivity(@Param('id') id: string): Promise<void> {
    return this.activities.remove(id);
  }

  private async show(flag: Promise<StateFlag>): Promise<AdminActivityView> {
    return adminActivityViewOf(await flag, this.clock.now());
  }
}
