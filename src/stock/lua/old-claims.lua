-- Lists undecided claims, oldest first. Writes nothing.
--
-- Input    madeBy (a time), max
-- Output   count (all undecided claims), claims, and hasMore when it stopped early

local MAX_BATCHES = 200

if not isWhole() then return '{}' end

local found = {}
local batches = redis.call('ZRANGEBYSCORE', KEYS[4], '-inf', input.madeBy, 'LIMIT', 0, MAX_BATCHES)
for _, batch in ipairs(batches) do
  if #collectClaims(split(batch), found) >= input.max then break end
end

return cjson.encode({
  count = goods.number('claims'),
  claims = listOrNil(found),
  hasMore = #found >= input.max or #batches == MAX_BATCHES,
})
