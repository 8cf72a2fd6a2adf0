// One transaction for one order, under the stock row's lock.
import mysql from 'mysql2/promise';

const pool = mysql.createPool({ uri: process.env.DATABASE_URL, connectionLimit: 20 });

export async function commitOrder(orderId: string): Promise<void> {
  const connection = await pool.getConnection();
  try {
    await connection.beginTransaction();
    await connection.query(
      'UPDATE baseline_stock SET units = units - 1 WHERE id = 1 AND units > 0',
    );
    await connection.query('INSERT INTO baseline_orders (id) VALUES (?)', [orderId]);
    await connection.commit();
  } catch (error) {
    await connection.rollback();
    throw error;
  } finally {
    connection.release();
  }
}
