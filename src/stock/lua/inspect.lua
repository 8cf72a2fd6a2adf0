-- Reports where the gate stands. Writes nothing.
--
-- Output   seq (0 when the gate is missing), isReady, claims, and each stock list's length

if not isWhole() then return cjson.encode({ seq = 0, isReady = false, claims = 0 }) end

local lengths = {}
for i = FIXED_KEYS + 1, #KEYS do lengths[#lengths + 1] = redis.call('LLEN', KEYS[i]) end
return cjson.encode({
  seq = goods.number('seq'),
  isReady = isReady(),
  claims = goods.number('claims'),
  lengths = listOrNil(lengths),
})
