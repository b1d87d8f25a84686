package sieve
import "strings"
func (s *Sieve) Why(src string) string {
 for _,g:=range s.groups{ for _,p:=range g.probes{ for at:=0;;at++{ n:=strings.Index(src[at:],p.text); if n<0{break}; at+=n; if p.test==nil||p.test(src,at){ return p.text+" >>"+src[max(at-50,0):at]+"§"+src[at:min(at+70,len(src))]}}}}
 return ""}
