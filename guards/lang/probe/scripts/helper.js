
;
// Function declarations are there before any line of the file runs. The code suits every version and module system.
/* istanbul ignore next */
function __oacRan(site) {
  var seen = __oacRan.seen || (__oacRan.seen = {});
  if (!seen[site]) {
    seen[site] = true;
    try {
      var fs = process.getBuiltinModule ? process.getBuiltinModule("fs") : module.require("fs");
      fs.appendFileSync(@TRACE@, site + "\n");
    } catch (notInNode) {}
  }
  return [@BROKEN@].indexOf(site) >= 0;
}

/* istanbul ignore next */
function __oacResult(site, value) {
  return __oacRan(site) ? __oacSpoil(value, 0) : value;
}

// A caller may ignore such a result and go on with its own object, so that is spoiled too.
/* istanbul ignore next */
function __oacHandedBack(site, value) {
  var result = __oacResult(site, value);
  if (result !== value && typeof value === "object" && typeof result === "object") {
    try {
      return Object.assign(value, result);
    } catch (frozen) {}
  }
  return result;
}

// A slightly wrong copy of the value.
/* istanbul ignore next */
function __oacSpoil(value, depth) {
  var spoil = function (item) { return __oacSpoil(item, depth + 1); };
  if (depth > 4) return value;
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return isFinite(value) ? value + 1 : 0;
  if (typeof value === "bigint") return ++value;
  if (typeof value === "string") {
    // A test may rightly look for only a part of a long text.
    var spoiled = value.replace(/[a-yA-Y0-8]/g, function (c) { return String.fromCharCode(c.charCodeAt(0) + 1); });
    return spoiled === value ? value + "x" : spoiled;
  }
  if (value === null || value === undefined) return depth === 0 ? "x" : value;
  if (typeof value === "function" && depth > 0) {
    return new Proxy(value, { apply: function (method, self, given) { return __oacSpoil(method.apply(self, given), 0); } });
  }
  if (typeof value.then === "function") return value.then(function (later) { return __oacSpoil(later, depth); });
  if (Array.isArray(value)) return value.length > 0 ? value.map(spoil) : ["x"];
  var isPlain = Object.prototype.toString.call(value) === "[object Object]";
  if (!isPlain) return depth === 0 ? undefined : value;
  var copy = Object.create(Object.getPrototypeOf(value));
  var keys = Object.keys(value);
  keys.forEach(function (key) {
    Object.defineProperty(copy, key, { value: spoil(value[key]), enumerable: true, writable: true, configurable: true });
  });
  if (keys.length === 0 && depth === 0) copy.x = "x";
  return copy;
}
