package httpapi

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Parameters returns the fields of a query's type that stand for URL parameters.
func Parameters(query reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(query), func(f reflect.StructField) bool { return f.Tag.Get("query") == "" })
}

// EncodeQuery writes the parameters that are set.
func EncodeQuery[Q any](query Q) url.Values {
	values := url.Values{}
	for _, field := range Parameters(reflect.TypeFor[Q]()) {
		name, value := field.Tag.Get("query"), reflect.ValueOf(query).FieldByIndex(field.Index)
		if value.Kind() == reflect.Slice {
			for _, element := range value.Seq2() {
				values.Add(name, element.String())
			}
		} else if !value.IsZero() {
			values.Set(name, fmt.Sprint(value))
		}
	}
	return values
}

// DecodeQuery refuses a parameter that is unknown, repeated or empty: a filter
// that is passed over in silence picks more than was meant.
func DecodeQuery[Q any](values url.Values, into *Q) error {
	fields := Parameters(reflect.TypeFor[Q]())
	for _, field := range fields {
		if name := field.Tag.Get("query"); field.Tag.Get("required") != "" && !values.Has(name) {
			return fmt.Errorf("the parameter %q is missing", name)
		}
	}
	for name, texts := range values {
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Tag.Get("query") == name })
		if i < 0 {
			return fmt.Errorf("unknown parameter %.80q", name)
		}
		if fault := set(reflect.ValueOf(into).Elem().FieldByIndex(fields[i].Index), fields[i].Tag, texts); fault != "" {
			return fmt.Errorf("the parameter %q %s", name, fault)
		}
	}
	return nil
}

func set(value reflect.Value, tag reflect.StructTag, texts []string) (fault string) {
	switch text, choices := texts[0], tag.Get("enum"); {
	case slices.Contains(texts, ""):
		return "is empty"
	case value.Kind() == reflect.Slice:
		for _, text := range texts {
			value.Set(reflect.Append(value, reflect.ValueOf(text).Convert(value.Type().Elem())))
		}
	case len(texts) > 1:
		return "is repeated"
	case choices != "" && !slices.Contains(strings.Split(choices, ","), text):
		return "must be one of " + choices
	case value.Kind() == reflect.Bool:
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return "must be true or false"
		}
		value.SetBool(truth)
	case value.Kind() == reflect.Int:
		most, _ := strconv.Atoi(tag.Get("maximum"))
		number, err := strconv.Atoi(text)
		if err != nil || number < 1 || number > most {
			return fmt.Sprintf("must be a number from 1 to %d", most)
		}
		value.SetInt(int64(number))
	default:
		value.SetString(text)
	}
	return ""
}
