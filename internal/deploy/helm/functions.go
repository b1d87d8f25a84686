package helm

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// newLibrary makes Helm's functions: sprig's without the environment, and its own.
func (m *machine) newLibrary() template.FuncMap {
	library := sprig.TxtFuncMap()
	delete(library, "env")
	delete(library, "expandenv")
	merge := library["mustMerge"].(merger)
	overwrite := library["mustMergeOverwrite"].(merger)
	maps.Copy(library, m.choosers(library["empty"].(func(datum) bool)))
	m.stubs = stubs(library)
	maps.Copy(library, m.stubs)
	maps.Copy(library, m.formats())
	maps.Copy(library, durations())
	maps.Copy(library, m.fileMethods())
	maps.Copy(library, template.FuncMap{
		"include": m.include, "tpl": m.tpl, "required": required, "fail": fail,
		"set": m.set, "unset": m.unset, "keys": m.keys, "values": m.values,
		"merge": m.merging(merge, true), "mustMerge": m.merging(merge, false),
		"mergeOverwrite": m.merging(overwrite, true), "mustMergeOverwrite": m.merging(overwrite, false),
		"deepCopy": m.deepCopy, "mustDeepCopy": m.deepCopy,
		absentValue: m.absentValue,
		// text/template has these too, but they have to be paid for.
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	return library
}

// provides reports whether the library has a function, and if so lets programs call it.
func (m *machine) provides(name string) bool {
	function, ok := m.library[name]
	if ok && !m.provided[name] {
		m.provided[name] = true
		m.functions.Funcs(template.FuncMap{name: m.metered(name, reflect.ValueOf(function))})
	}
	return ok
}

// metered wraps a function so that it takes the call's number first, and pays for its work.
func (m *machine) metered(name string, function reflect.Value) datum {
	signature := function.Type()
	inputs := slices.Insert(slices.Collect(signature.Ins()), 0, reflect.TypeFor[int]())
	wrapped := reflect.FuncOf(inputs, slices.Collect(signature.Outs()), signature.IsVariadic())
	cost := costOf(name)
	_, isStub := m.stubs[name]
	return reflect.MakeFunc(wrapped, func(arguments []reflect.Value) []reflect.Value {
		m.call = m.program.calls[arguments[0].Int()]
		m.budget.step(callSteps)
		given := spread(arguments[1:], signature.IsVariadic())
		m.budget.allocate(len(given) * bytesPerStep)
		cost(m, given)
		results := m.invoke(function, arguments[1:])
		m.payForResult(results[0])
		if isStub {
			m.markCall(stubCause(name))
		}
		if m.hasGaps && slices.ContainsFunc(given, hasUnknownText) && !hasUnknownText(results[0].Interface()) {
			m.markCall(Stubbed)
		}
		m.call = nil
		return results
	}).Interface()
}

// spread lists the operands of a call, with the variadic ones one by one.
func spread(arguments []reflect.Value, isVariadic bool) operands {
	all := make(operands, 0, len(arguments)+1)
	for i, argument := range arguments {
		if !isVariadic || i < len(arguments)-1 {
			all = append(all, argument.Interface())
			continue
		}
		for j := range argument.Len() {
			all = append(all, argument.Index(j).Interface())
		}
	}
	return all
}

func (m *machine) invoke(function reflect.Value, arguments []reflect.Value) (results []reflect.Value) {
	if len(m.absences.keys) > 0 {
		defer m.excuseAbsence(m.frame, function.Type(), &results)
	}
	if function.Type().IsVariadic() {
		return function.CallSlice(arguments)
	}
	return function.Call(arguments)
}

// deepCopy is not sprig's, which takes the content of .Files byte by byte.
func (m *machine) deepCopy(value datum) datum { return unshared(value, m.budget) }

func required(_ string, value datum) (datum, error) {
	if value == nil || value == "" {
		return nil, errRequired
	}
	return value, nil
}

func fail(string) (string, error) { return "", errFail }

// choosers are the functions that pick one operand. They say which, since a stub that is not picked leaves no gap.
func (m *machine) choosers(isEmpty func(datum) bool) template.FuncMap {
	return template.FuncMap{
		"default": func(fallback datum, given ...datum) datum {
			if len(given) > 0 && isEmpty(given[0]) && !isEmpty(fallback) {
				m.noteReplacement(given[0], fallback)
			}
			if len(given) == 0 || isEmpty(given[0]) {
				return fallback
			}
			m.ignoreOperand(0)
			return given[0]
		},
		"ternary": func(whenTrue, whenFalse datum, condition bool) datum {
			if condition {
				m.ignoreOperand(1)
				return whenTrue
			}
			m.ignoreOperand(0)
			return whenFalse
		},
		"coalesce": func(candidates ...datum) datum {
			first := slices.IndexFunc(candidates, func(candidate datum) bool { return !isEmpty(candidate) })
			if first < 0 {
				return nil
			}
			for i := first + 1; i < len(candidates); i++ {
				m.ignoreOperand(i)
			}
			return candidates[first]
		},
	}
}

func (m *machine) keys(all ...Values) []string {
	keys := []string{}
	for _, values := range all {
		m.weighKeys(reflect.ValueOf(values))
		keys = append(keys, slices.Sorted(maps.Keys(values))...)
		if len(values) > 1 {
			m.markCall(Unordered)
		}
	}
	return keys
}

func (m *machine) values(values Values) []datum {
	items := []datum{}
	for _, key := range m.keys(values) {
		items = append(items, values[key])
	}
	return items
}
