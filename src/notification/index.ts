export { NotificationModule } from './notification.module.js';
export { DeliveryRow, EndpointRow } from './webhook/webhook.entity.js';
