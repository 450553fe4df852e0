package journal

import "testing"

// The snapshot is parsed while its seal is still being checked, so any bytes may come.
func FuzzParseSnapshot(f *testing.F) {
	f.Add([]byte(`{"v":2,"units":1,"run":{}}` + "\nA\tdone\t1\tabc\tverify/owner\t0.5\to\t\t\tWrite A\t{}"))
	f.Add([]byte(`{"v":2,"units":9000000000000,"run":{}}`))
	f.Add([]byte(`{"v":2,"units":-1,"run":{}}`))
	f.Add([]byte(`{"v":2}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		head, err := parseSnapshot(body)
		if err == nil && len(head.Run.Units) != head.Units {
			t.Errorf("it has %d units of %d", len(head.Run.Units), head.Units)
		}
	})
}
