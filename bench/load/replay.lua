-- Has wrk send the requests of a file, in order. They are separated by NUL bytes.
local requests, sent = {}, 0

function init(args)
  local content = io.open(args[1], 'rb'):read('*a')
  local from = 1
  while from <= #content do
    local to = content:find('\0', from, true)
    requests[#requests + 1] = content:sub(from, to - 1)
    from = to + 1
  end
  content = nil
  collectgarbage()
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

function done(summary)
  local errors = summary.errors
  io.write(string.format(
    '{"answered":%d,"refused":%d,"failed":%d,"seconds":%f}\n', summary.requests, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout, summary.duration / 1e6))
  io.flush()
end
