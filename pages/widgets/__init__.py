"""What pages share. Trace text reaches a page only through `text`, or through a widget that uses it."""
