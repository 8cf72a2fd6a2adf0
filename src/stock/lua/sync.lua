-- Brings the gate to a snapshot of the ledger. It is the only way that stock gets into a gate, and
-- it sets lengths instead of adjusting them, so it can run any number of times.
--
-- Input    from, to  the snapshot has every order that changed after seq `from`, up to seq `to`
--          orders    [orderId, buyer, item, quantity, counts]
--          rules     opensAt, closesAt, paused, limit
--          items     [limit, room, length], one for each stock list in KEYS
--          isLast    false on the earlier pages of a long catch-up, which leave the lists alone
-- Output   the gate's seq afterwards. If that is not `to`, the snapshot did not fit.

if not isWhole() then
  if input.from > 0 then return '0' end
  redis.call('UNLINK', unpack(KEYS))
  redis.call('ZADD', KEYS[4], '+inf', '')
  for i = 1, 3 do redis.call('HSET', KEYS[i], '', '') end
end

local seq = goods.number('seq')
if seq < input.from or seq > input.to then return tostring(seq) end

local items = {}
for i = 1, #input.items do items[i] = i - 1 end
preloadGoods(items)

-- An idle sync then writes nothing.
local function setGoods(field, number)
  if tonumber(goods.get(field)) ~= number then goods.set(field, number) end
end

for name, value in pairs(input.rules) do setGoods(name, value) end
for i, item in ipairs(input.items) do setGoods('limit:' .. (i - 1), item[1]) end

local ids = {}
for i, order in ipairs(input.orders) do ids[i] = order[1] end
orders.preload(ids)

-- Claims of one item, quantity and moment are of a kind, and are counted off together.
local decidedByKind = {}
for _, order in ipairs(input.orders) do
  local id, buyer, item, quantity, counts = order[1], order[2], order[3], order[4], order[5]
  local entry = orders.get(id) or ''
  local kind = string.match(entry, '^P %d+ %d+ %d+')
  if kind then decidedByKind[kind] = (decidedByKind[kind] or 0) + 1 end
  local oldItem, oldQuantity = string.match(entry, '^[PC] (%d+) (%d+)')
  -- After Redis lost a claim, its code may have come again for another item or quantity.
  if counts and tonumber(oldItem) == item and tonumber(oldQuantity) == quantity then
    orders.set(id, 'C ' .. oldItem .. ' ' .. oldQuantity)
  else
    if oldItem then count(buyer, id, oldItem, -tonumber(oldQuantity)) end
    if counts then count(buyer, id, item, quantity) end
    orders.set(id, counts and 'C ' .. item .. ' ' .. quantity or 'N')
  end
end

local finishedTimes = {}
for kind, decided in pairs(decidedByKind) do
  local item, quantity, time = string.match(kind, '(%d+) (%d+) (%d+)')
  goods.add('claims', -decided)
  goods.add('claimed:' .. item, -decided * quantity)
  goods.add('open:' .. time, -decided)
  if goods.number('open:' .. time) == 0 then finishedTimes[#finishedTimes + 1] = time end
end

local units = {}
local function setLength(key, length)
  local missing = length - redis.call('LLEN', key)
  if missing < 0 then redis.call('LTRIM', key, -missing, -1) end
  while missing > 0 do
    local step = math.min(missing, MAX_ARGUMENTS)
    for i = #units + 1, step do units[i] = '1' end
    redis.call('RPUSH', key, unpack(units, 1, step))
    missing = missing - step
  end
end

setGoods('seq', input.to)
if input.isLast then
  setGoods('ready', 1)
  for i, item in ipairs(input.items) do setGoods('room:' .. (i - 1), item[2]) end
end
save()
for _, time in ipairs(finishedTimes) do
  redis.call('HDEL', KEYS[1], 'open:' .. time)
  redis.call('ZREMRANGEBYSCORE', KEYS[4], time, time)
end
if input.isLast then
  for i, item in ipairs(input.items) do
    setLength(KEYS[FIXED_KEYS + i], math.max(0, item[3] - goods.number('claimed:' .. (i - 1))))
  end
end
return tostring(input.to)
