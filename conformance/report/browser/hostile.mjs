// Text that would run, fetch or hide something if a page took it for markup.
export const HOSTILE =
  "</title></script></pre>\"'><img src=x class=injected onerror=alert(1)><script>alert(2)</script>{{7*7}}\u202e\u001b[2J";
