-- Lists undecided claims, oldest first, and forgets the batches that are wholly decided.
--
-- Input    minAgeMs, max
-- Output   now, count (all undecided claims), claims, and hasMore when it stopped early

local MAX_EXAMINED = 5000
local BATCHES_AT_A_TIME = 50

if not isWhole() then return '{}' end

local now, pending = nowMs(), goods.number('claims')
local found, examined, kept = {}, 0, 0

if pending == 0 then redis.call('ZREMRANGEBYSCORE', KEYS[4], '-inf', '(+inf') end
local function isFull() return #found >= input.max or examined >= MAX_EXAMINED end

repeat
  local batches = redis.call(
    'ZRANGEBYSCORE', KEYS[4], '-inf', now - input.minAgeMs, 'LIMIT', kept, BATCHES_AT_A_TIME)
  for _, batch in ipairs(batches) do
    local ids, before = split(batch), #found
    collectClaims(ids, found)
    examined = examined + #ids
    if #found == before then redis.call('ZREM', KEYS[4], batch) else kept = kept + 1 end
    if isFull() then break end
  end
until #batches < BATCHES_AT_A_TIME or isFull()

return cjson.encode({ now = now, count = pending, claims = listOrNil(found), hasMore = isFull() })
