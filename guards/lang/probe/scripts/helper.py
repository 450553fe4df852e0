def _oac_ran(site, seen=set(), os=__import__("posix")):  # pragma: no cover
    """Notes that a site ran, and tells whether it is broken."""
    if site not in seen:
        seen.add(site)
        try:
            trace = os.open(@TRACE@, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            os.write(trace, b"%d\n" % site)
            os.close(trace)
        except OSError:
            pass
    return site in [@BROKEN@]


def _oac_result(site, value):  # pragma: no cover
    return _oac_spoil(value, 0) if _oac_ran(site) else value


def _oac_handed_back(site, value):  # pragma: no cover
    """A caller may ignore a result that it passed in, and go on with its own object. So that is spoiled too."""
    import builtins as b

    result = _oac_result(site, value)
    if result is value or b.type(result) is not b.type(value):
        return result
    if b.type(value) is b.list:
        value[:] = result
    elif b.type(value) is b.dict:
        value.update(result)
    elif b.hasattr(value, "__dict__"):
        b.vars(value).update(b.vars(result))
    return result


def _oac_spoil(value, depth):  # pragma: no cover
    """A slightly wrong copy of the value. The module may have its own str or list, so these come from builtins."""
    import builtins as b
    import copy
    import numbers

    if depth > 4:
        return value
    kind = b.type(value)
    if kind is b.bool:
        return not value
    if b.isinstance(value, numbers.Number):
        return value + 1
    if b.isinstance(value, b.str):
        # A test may rightly look for only a part of a long text.
        spoiled = "".join(b.chr(b.ord(c) + 1) if c.isascii() and c.isalnum() and c not in "zZ9" else c for c in value)
        return spoiled if spoiled != value else spoiled + "x"
    if kind in (b.bytes, b.bytearray):
        return kind(_oac_spoil(value.decode("latin-1"), depth).encode("latin-1"))
    if kind in (b.list, b.tuple, b.set, b.frozenset) and value:
        return kind(_oac_spoil(item, depth + 1) for item in value)
    if kind is b.dict and value:
        return {key: _oac_spoil(item, depth + 1) for key, item in value.items()}
    if kind in (b.list, b.tuple, b.set, b.frozenset, b.dict):
        return kind({"x": "x"})
    if value is None:
        return "x" if depth == 0 else None
    if b.hasattr(kind, "__next__"):
        return (_oac_spoil(item, depth + 1) for item in value)
    try:
        spoiled = copy.copy(value)
        if spoiled is not value and b.vars(spoiled):
            b.vars(spoiled).update({name: _oac_spoil(item, depth + 1) for name, item in b.vars(value).items()})
            return spoiled
    except b.Exception:
        pass
    return None if depth == 0 else value


