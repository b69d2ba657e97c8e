package templatefunc

import "reflect"

// Item is what an item of a list or a map weighs, beyond its text.
const Item = 16

// A Limit is that on one value, with the errors for passing it.
type Limit struct {
	Bytes, Levels     int
	TooLarge, TooDeep error
}

// Size adds to bytes that of a value as if it were written out. A cap on output would come too late: a list that holds
// another twice, sixty times over, is small in memory and endless to print, copy or compare.
func (l *Limit) Size(bytes int, value any) (int, error) { return l.add(bytes, value, 0) }

func (l *Limit) add(bytes int, value any, depth int) (_ int, err error) {
	if bytes += Item; depth > l.Levels {
		return bytes, l.TooDeep
	}
	switch value := value.(type) {
	case nil, bool, float64, int, int64:
	case string:
		bytes += len(value)
	case []byte:
		bytes += len(value) / 8 // The files of a chart, which are passed around with its dot far more often than read.
	case []int:
		bytes += Item * len(value)
	case map[string]string:
		for key, entry := range value {
			bytes += Item + len(key) + len(entry)
		}
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			bytes, err = l.add(bytes, value[i], depth+1)
		}
	case map[string]any:
		for key, entry := range value {
			if bytes, err = l.add(bytes+len(key), entry, depth+1); err != nil {
				break
			}
		}
	default:
		bytes, err = l.addReflected(bytes, reflect.ValueOf(value), depth)
	}
	if bytes > l.Bytes {
		return bytes, l.TooLarge
	}
	return bytes, err
}

// addReflected is apart, since its loop would move the variables of add to the heap.
func (l *Limit) addReflected(bytes int, value reflect.Value, depth int) (_ int, err error) {
	if value.Kind() == reflect.Map || value.Kind() == reflect.Slice {
		for key, entry := range value.Seq2() {
			if key.Kind() == reflect.String {
				bytes += key.Len()
			}
			if bytes, err = l.add(bytes, entry.Interface(), depth+1); err != nil {
				break
			}
		}
	}
	return bytes, err
}

// Length is that of a text, a list or a map, and 0 for anything else.
func Length(value any) float64 {
	if v := reflect.ValueOf(value); v.Kind() == reflect.String || v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return float64(v.Len())
	}
	return 0
}
