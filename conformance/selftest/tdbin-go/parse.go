package main

import "strings"

type typeExpr struct {
	name string
	args []typeExpr
}

type fieldDecl struct {
	name string // empty in a tuple
	expr typeExpr
}

type variantDecl struct {
	name   string
	fields []fieldDecl
}

type decl struct {
	keyword, name string
	params        []string
	variants      []variantDecl // a record has one
	target        typeExpr      // of an alias
}

// symbols is an open-addressed table of declarations.
type symbols struct {
	slots []*decl
	count int
}

func (s *symbols) home(name string) int { return int(fnv(fnvBasis, name)>>16) & (len(s.slots) - 1) }

func (s *symbols) find(name string) **decl {
	i := s.home(name)
	for s.slots[i] != nil && s.slots[i].name != name {
		i = (i + 1) & (len(s.slots) - 1)
	}
	return &s.slots[i]
}

func (s *symbols) add(d *decl) {
	slot := s.find(d.name)
	require(*slot == nil, "a name is declared twice")
	*slot = d
	if s.count++; s.count*4 <= len(s.slots)*3 {
		return
	}
	old := s.slots
	s.slots = make([]*decl, 2*len(old))
	for _, d := range old {
		if d != nil && faulty("rehash-overwrites") {
			s.slots[s.home(d.name)] = d
		} else if d != nil {
			*s.find(d.name) = d
		}
	}
}

// parser holds one token, which is empty at the end of the text.
type parser struct {
	rest, token string
	onNewLine   bool
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' }

func newParser(text string) *parser {
	p := &parser{rest: strings.TrimPrefix(text, "\ufeff")}
	p.next()
	return p
}

func (p *parser) next() string {
	taken, s := p.token, p.rest
	p.onNewLine = false
	for s != "" && strings.IndexByte(" \t\r\n#", s[0]) >= 0 {
		p.onNewLine = p.onNewLine || s[0] == '\n' || s[0] == '\r' || s[0] == '#'
		if s[0] == '#' {
			_, s, _ = strings.Cut(s, "\n")
		} else {
			s = s[1:]
		}
	}
	n := min(1, len(s))
	if strings.HasPrefix(s, "->") {
		n = 2
	} else if n > 0 && (isLetter(s[0]) || isDigit(s[0]) || s[0] == '-') {
		for n < len(s) && (isLetter(s[n]) || isDigit(s[n])) {
			n++
		}
	}
	p.token, p.rest = s[:n], s[n:]
	return taken
}

func (p *parser) eat(token string) bool {
	return p.token == token && p.next() == token
}

func (p *parser) expect(token string) {
	if !p.eat(token) {
		panic(refusal("the schema lacks " + token))
	}
}

func (p *parser) name() string {
	require(p.token != "" && isLetter(p.token[0]), "the schema lacks a name")
	return p.next()
}

func (p *parser) list(closer string, item func()) {
	for !p.eat(closer) {
		item()
		require(p.eat(",") || p.onNewLine || p.token == closer, "the schema lacks a separator")
	}
}

func (p *parser) typeExpr() typeExpr {
	e := typeExpr{name: p.name()}
	if p.eat("<") {
		p.list(">", func() { e.args = append(e.args, p.typeExpr()) })
		require(e.args != nil, "no type arguments")
	}
	return e
}

func (p *parser) fields(closer string) (fields []fieldDecl) {
	p.list(closer, func() {
		name := p.name()
		p.expect(":")
		fields = append(fields, fieldDecl{name, p.typeExpr()})
	})
	return fields
}

// pin skips a pinned number, which never reaches the wire.
func (p *parser) pin() {
	if p.eat("=") {
		n := strings.TrimPrefix(p.next(), "-")
		require(n != "" && isDigit(n[0]) && strings.Trim(n, "0123456789_") == "", "bad pinned number")
	}
}

func (p *parser) variant() variantDecl {
	v := variantDecl{name: p.name()}
	p.pin()
	if p.eat("{") {
		v.fields = p.fields("}")
		p.pin()
	} else if p.eat("(") {
		p.list(")", func() { v.fields = append(v.fields, fieldDecl{expr: p.typeExpr()}) })
		p.pin()
	}
	return v
}

func (p *parser) signature() {
	p.expect("(")
	p.fields(")")
	p.expect("->")
	p.typeExpr()
}

func (p *parser) function() {
	if !p.eat("{") {
		p.signature()
		return
	}
	for !p.eat("}") {
		p.eat("async")
		p.signature()
		p.eat(",")
	}
}

func parseSchema(source string) *symbols {
	table := &symbols{slots: make([]*decl, 64)}
	p := newParser(source)
	p.eat("typeDiagram")
	for p.token != "" {
		for p.eat("@") {
			p.name()
			p.expect("(")
			p.list(")", func() { p.name() })
		}
		if p.eat("async") {
			require(p.token == "function", "only a function is async")
		} else if p.eat("untagged") {
			require(p.token == "union", "only a union is untagged")
		}
		d := &decl{keyword: p.name(), name: p.name()}
		if p.eat("<") {
			p.list(">", func() { d.params = append(d.params, p.name()) })
		}
		switch d.keyword {
		case "type":
			p.expect("{")
			d.variants = []variantDecl{{fields: p.fields("}")}}
		case "union":
			p.expect("{")
			p.list("}", func() { d.variants = append(d.variants, p.variant()) })
		case "alias":
			p.expect("=")
			d.target = p.typeExpr()
		case "function":
			p.function()
			continue
		default:
			panic(refusal("unknown kind of declaration"))
		}
		table.add(d)
	}
	return table
}
