-- Lets attempts through while there is stock. Running it twice changes nothing.
--
-- Input    now       the time, by the ledger's clock
--          items     the item of each stock list in KEYS
--          attempts  [orderId, buyer, item, quantity]
-- Output   results: for each attempt one of
--            "claimed", "dry", "not_started", "ended", "paused"
--            "decided"        the ledger already has this order
--            {claim}          it is already an undecided claim
--            {orderIds}       it would pass a limit
--          or no results when the gate is not loaded

preloadGoods(input.items)
if not isReady() then return '{}' end

local now = input.now
local closed = (now >= goods.number('closesAt') and 'ended')
  or (goods.number('paused') == 1 and 'paused')
  or (now < goods.number('opensAt') and 'not_started')
local limit = goods.number('limit')

local shelves = {}
for i, item in ipairs(input.items) do
  local key = KEYS[FIXED_KEYS + i]
  shelves[item] = {
    key = key,
    name = tostring(item),
    length = redis.call('LLEN', key),
    room = goods.number('room:' .. item) - goods.number('claimed:' .. item),
    limit = goods.number('limit:' .. item),
    taken = 0,
  }
end

local ids, buyerFields = {}, {}
for i, attempt in ipairs(input.attempts) do
  ids[i], buyerFields[i] = attempt[1], '*' .. attempt[2]
end
orders.preload(ids)
buyers.preload(buyerFields)

local claimed = {}
local stamp = ' ' .. now .. ' '

local function decide(id, buyer, shelf, quantity)
  local entry = orders.get(id)
  if entry then return stateOf(entry) == 'P' and { claim = id .. ' ' .. entry } or 'decided' end
  if closed then return closed end

  local units, orderIds = holdingOf(buyer)
  if (limit > 0 and units + quantity > limit)
    or (shelf.limit > 0 and buyers.number(shelf.name .. ':' .. buyer) + quantity > shelf.limit) then
    return { orderIds = orderIds }
  end
  -- A list may hold just a share of what is free. Its last unit is enough for a larger order, or
  -- an order larger than the share could never be placed.
  if shelf.taken >= shelf.length or shelf.taken + quantity > shelf.room then return 'dry' end

  shelf.taken = shelf.taken + quantity
  orders.set(id, 'P ' .. shelf.name .. ' ' .. quantity .. stamp .. buyer)
  count(buyer, id, shelf.name, quantity)
  claimed[#claimed + 1] = id
  return 'claimed'
end

local results = {}
for i, attempt in ipairs(input.attempts) do
  results[i] = decide(attempt[1], attempt[2], shelves[attempt[3]], attempt[4])
end

if #claimed > 0 then
  -- A Redis that is out of memory refuses only a script's first write, so this one goes first.
  redis.call('ZADD', KEYS[4], now, table.concat(claimed, ' '))
  for _, shelf in pairs(shelves) do
    if shelf.taken > 0 then
      redis.call('LTRIM', shelf.key, shelf.taken, -1)
      goods.add('claimed:' .. shelf.name, shelf.taken)
    end
  end
  goods.add('claims', #claimed)
  goods.add('open:' .. now, #claimed)
  save()
end
return cjson.encode({ results = results })
