package model

import (
	"encoding/json"
	"fmt"
	"net/http"
)

func quoted(text string) []byte {
	data, _ := json.Marshal(text) // A string always has a JSON form.
	return data
}

func (s Step) answerAsGoogle(w http.ResponseWriter, streamed bool) {
	part := fmt.Sprintf(`{"text":%s}`, quoted(s.Text))
	if s.Tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, s.Tool, s.Input)
	}
	body := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],` +
		fmt.Sprintf(`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":20,"totalTokenCount":%d}}`, s.inputTokens(), s.inputTokens()+20)
	w.Header().Set("Content-Type", "application/json")
	if streamed {
		w.Header().Set("Content-Type", "text/event-stream")
		body = "data: " + body + "\n\n"
	}
	fmt.Fprint(w, body)
}

func (s Step) answerAsOpenAI(w http.ResponseWriter, id int) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, fields string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", event, fmt.Sprintf(fields, args...))
	}
	send("response.created", `"response":{"id":"resp_%d"}`, id)
	if s.FailsAs != "" {
		send("response.failed", `"response":{"id":"resp_%d","error":{"code":%q,"message":"It failed."}}`, id, s.FailsAs)
		return
	}
	send("response.output_item.done", `"item":%s`, s.openAIItem(id))
	send("response.completed", `"response":{"id":"resp_%d","usage":{"input_tokens":%d,"output_tokens":20,"total_tokens":%d}}`,
		id, s.inputTokens(), s.inputTokens()+20)
}

func (s Step) openAIItem(id int) string {
	if s.Tool == "" {
		return fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`, id, quoted(s.Text))
	}
	var namespace string
	if s.Namespace != "" {
		namespace = fmt.Sprintf(`"namespace":%q,`, s.Namespace)
	}
	return fmt.Sprintf(`{"type":"function_call","call_id":"call_%d",%s"name":%q,"arguments":%s}`, id, namespace, s.Tool, quoted(string(s.Input)))
}
