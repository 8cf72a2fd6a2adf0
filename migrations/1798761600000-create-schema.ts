// The whole schema. MySQL commits each CREATE by itself, so each may safely run again.
import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = {
  activities: `
    no MEDIUMINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    id VARCHAR(64) NOT NULL,
    name VARCHAR(200) NOT NULL,
    description TEXT NULL,
    startsAt DATETIME(3) NOT NULL,
    endsAt DATETIME(3) NOT NULL,
    currency CHAR(3) NOT NULL,
    perBuyerLimit INT NULL,
    holdSeconds INT NOT NULL,
    paySeconds INT NOT NULL,
    items MEDIUMTEXT NOT NULL,
    allocation VARCHAR(16) NOT NULL,
    waitlist BOOLEAN NOT NULL,
    requiredClaims TEXT NULL,
    drawAt DATETIME(3) NULL,
    drawSeed VARCHAR(64) NULL,
    ticketKey VARCHAR(64) NULL,
    drawnAt DATETIME(3) NULL,
    limitsRose BOOLEAN NOT NULL,
    mode VARCHAR(16) NOT NULL,
    shards INT NOT NULL,
    maxPendingSeconds INT NULL,
    rehearsal BOOLEAN NOT NULL,
    publishedAt DATETIME(3) NULL,
    pausedAt DATETIME(3) NULL,
    resumedAt DATETIME(3) NULL,
    closedAt DATETIME(3) NULL,
    createdAt DATETIME(3) NOT NULL,
    revision INT NOT NULL,
    seq BIGINT NOT NULL,
    announcedState VARCHAR(16) NOT NULL,
    retiredAt DATETIME(3) NULL,
    updatedAt DATETIME(3) NOT NULL,
    UNIQUE KEY by_id (id),
    KEY by_retirement (retiredAt)`,

  stock: `
    activityNo MEDIUMINT UNSIGNED NOT NULL,
    item SMALLINT NOT NULL,
    sku VARCHAR(200) NOT NULL,
    total INT NOT NULL,
    held INT NOT NULL,
    sold INT NOT NULL,
    waiting INT NOT NULL,
    promoting BOOLEAN NOT NULL,
    PRIMARY KEY (activityNo, item),
    CONSTRAINT never_oversold CHECK (held >= 0 AND sold >= 0 AND held + sold <= total)`,

  stock_history: `
    activityNo MEDIUMINT UNSIGNED NOT NULL,
    at DATETIME NOT NULL,
    held BIGINT NOT NULL,
    sold BIGINT NOT NULL,
    PRIMARY KEY (activityNo, at)`,

  // Every index costs each order. An order id names its activity, so the primary key serves
  // look-ups by id as well as scans of one activity.
  orders: `
    activityNo MEDIUMINT UNSIGNED NOT NULL,
    id VARCHAR(36) NOT NULL,
    buyerId VARCHAR(200) NOT NULL,
    sku VARCHAR(200) NOT NULL,
    quantity INT NOT NULL,
    unitPrice BIGINT NOT NULL,
    status ENUM('waiting', 'reserved', 'submitted', 'paid', 'refunded', 'expired', 'cancelled',
                'rejected') NOT NULL,
    reason VARCHAR(32) NULL,
    restocked BOOLEAN NOT NULL DEFAULT FALSE,
    address TEXT NULL,
    paymentMethod VARCHAR(64) NULL,
    paymentId VARCHAR(200) NULL,
    expiresAt DATETIME(3) NULL,
    paidAt DATETIME(3) NULL,
    createdAt DATETIME(3) NOT NULL,
    updatedAt DATETIME(3) NOT NULL,
    version INT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (activityNo, id),
    KEY by_buyer (buyerId, activityNo, status),
    KEY by_seq (activityNo, seq),
    KEY by_status (activityNo, status, expiresAt)`,

  entries: `
    activityNo MEDIUMINT UNSIGNED NOT NULL,
    orderId VARCHAR(36) NOT NULL,
    buyerId VARCHAR(200) NOT NULL,
    item SMALLINT NOT NULL,
    quantity INT NOT NULL,
    ranking VARCHAR(32) NOT NULL,
    state ENUM('in_line', 'at_limit', 'ended') NOT NULL,
    PRIMARY KEY (activityNo, orderId),
    UNIQUE KEY by_buyer (activityNo, buyerId, item),
    KEY by_line (activityNo, state, item, ranking, quantity),
    KEY by_ranking (activityNo, ranking)`,

  payments: `
    no BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    paymentId VARCHAR(200) NOT NULL,
    orderId VARCHAR(200) NOT NULL,
    activityNo MEDIUMINT UNSIGNED NULL,
    amount BIGINT NOT NULL,
    discount BIGINT NOT NULL,
    currency CHAR(3) NOT NULL,
    status ENUM('applied', 'refund_due', 'refunded') NOT NULL,
    reason VARCHAR(32) NULL,
    createdAt DATETIME(3) NOT NULL,
    refundedAt DATETIME(3) NULL,
    UNIQUE KEY by_payment_id (paymentId),
    KEY by_order (orderId),
    KEY by_activity (activityNo),
    KEY by_status (status)`,

  outbox: `
    no BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    events LONGTEXT NOT NULL,
    createdAt DATETIME(3) NOT NULL`,

  webhook_endpoints: `
    no INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    id VARCHAR(36) NOT NULL,
    url TEXT NOT NULL,
    events TEXT NULL,
    secret VARCHAR(100) NOT NULL,
    oldSecrets TEXT NOT NULL,
    createdAt DATETIME(3) NOT NULL,
    UNIQUE KEY by_id (id)`,

  webhook_deliveries: `
    no BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    endpointNo INT NOT NULL,
    eventId VARCHAR(48) NOT NULL,
    type VARCHAR(32) NOT NULL,
    body MEDIUMTEXT NOT NULL,
    status ENUM('pending', 'delivered', 'failed') NOT NULL,
    attempts INT NOT NULL DEFAULT 0,
    dueAt DATETIME(3) NOT NULL,
    retryUntil DATETIME(3) NOT NULL,
    lastAttemptAt DATETIME(3) NULL,
    lastStatusCode INT NULL,
    lastError VARCHAR(200) NULL,
    createdAt DATETIME(3) NOT NULL,
    KEY by_endpoint (endpointNo),
    KEY by_due (endpointNo, status, dueAt)`,
};

export class CreateSchema1798761600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // These compare byte for byte, as Redis does. Plain utf8mb4_bin ignores trailing spaces.
    const [server] = await runner.manager.query<{ version: string }[]>(
      'SELECT VERSION() AS version',
    );
    const isMariaDb = server?.version.includes('MariaDB');
    const collation = isMariaDb ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin';
    for (const [name, columns] of Object.entries(TABLES)) {
      await runner.query(
        `CREATE TABLE IF NOT EXISTS ${name} (${columns})
         ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE ${collation}`,
      );
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE IF EXISTS ${Object.keys(TABLES).join(', ')}`);
  }
}
