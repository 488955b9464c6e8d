def _row(separator; text):
  if isarray | not then error("a row must be an array, not \(type)") end
  | map(
      if isstring then text
      elif . == null then ""
      elif isarray or isobject then error("a row cannot hold an \(type)")
      else tojson end)
  | join(separator);
def _swap($old; $new): split($old) | join($new);

def @csv: _row(","; "\"" + _swap("\""; "\"\"") + "\"");
def @tsv: _row("\t"; _swap("\\"; "\\\\") | _swap("\t"; "\\t") | _swap("\r"; "\\r") | _swap("\n"; "\\n"));

def IN(values): . as $x | any(values; . == $x);
def IN(source; values): any(source | IN(values); .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
