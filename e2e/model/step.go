package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"

	"github.com/tidwall/gjson"
)

// Step is the model's answer to one request.
type Step struct {
	Text string
	// Tool is called with Input, which is JSON.
	Tool  string
	Input json.RawMessage
	// Namespace is that of a tool in OpenAI's API, if it has one.
	Namespace string
	// Status, when set, makes the step an HTTP error with Text as its message.
	Status    int
	ErrorType string
	Header    http.Header
	// Body, if set, is the whole of that error. FailsAs is the code of one that comes in the midst of OpenAI's stream.
	Body, FailsAs string
	// InputTokens is what the step is billed for, 100 by default.
	InputTokens int
	// Before runs when the request has arrived.
	Before func()
	// Hang leaves the request without an answer.
	Hang bool
}

// Say ends the turn with a message.
func Say(text string) Step { return Step{Text: text} }

// Use calls a tool whose arguments are all strings.
func Use(tool string, arguments map[string]string) Step {
	input, _ := json.Marshal(arguments)
	return Step{Tool: tool, Input: input}
}

// Bash runs a command.
func Bash(command string) Step { return Use("Bash", map[string]string{"command": command}) }

// Read reads a file.
func Read(path string) Step { return Use("Read", map[string]string{"file_path": path}) }

// Write writes a file. A relative path is in the client's working folder.
func Write(path, content string) Step {
	return Use("Write", map[string]string{"file_path": path, "content": content})
}

// Answer gives the structured output that a schema asked for.
func Answer(object string) Step {
	return Step{Tool: "StructuredOutput", Input: json.RawMessage(object)}
}

// Refuse is an error of the API.
func Refuse(status int, errorType, message string) Step {
	return Step{Status: status, ErrorType: errorType, Text: message}
}

func (s Step) inputTokens() int { return cmp.Or(s.InputTokens, 100) }

func (s Step) refuse(w http.ResponseWriter) {
	maps.Copy(w.Header(), s.Header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(s.Status)
	if s.Body != "" {
		fmt.Fprint(w, s.Body)
		return
	}
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s,"code":%d}}`, s.ErrorType, quoted(s.Text), s.Status)
}

type message struct {
	ID         string  `json:"id"`
	Type       string  `json:"type"`
	Role       string  `json:"role"`
	Model      string  `json:"model"`
	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason,omitempty"`
	Usage      usage   `json:"usage"`
}

type block struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

type delta struct {
	Type        string `json:"type,omitempty"`
	Text        string `json:"text,omitempty"`
	PartialJSON string `json:"partial_json,omitempty"`
	StopReason  string `json:"stop_reason,omitempty"`
}

type event struct {
	Type    string  `json:"type"`
	Index   int     `json:"index"`
	Message message `json:"message,omitzero"`
	Block   block   `json:"content_block,omitzero"`
	Delta   delta   `json:"delta,omitzero"`
	Usage   usage   `json:"usage,omitzero"`
}

func (s Step) message(id int, request Request) message {
	m := message{
		ID: fmt.Sprint("msg_", id), Type: "message", Role: "assistant", Model: gjson.Get(request.Body, "model").Str,
		StopReason: "end_turn", Usage: usage{InputTokens: s.inputTokens(), OutputTokens: 20},
	}
	if s.Text != "" {
		m.Content = append(m.Content, block{Type: "text", Text: &s.Text})
	}
	if s.Tool != "" {
		m.Content = append(m.Content, block{Type: "tool_use", ID: fmt.Sprint("toolu_", id), Name: s.Tool, Input: s.Input})
		m.StopReason = "tool_use"
	}
	return m
}

// events is the message as it is streamed: each block opens empty and is filled by a delta.
func (m message) events() []event {
	opening := m
	opening.Content, opening.StopReason = []block{}, ""
	events := []event{{Type: "message_start", Message: opening}}
	for i, b := range m.Content {
		var filling delta
		if b.Text != nil {
			filling = delta{Type: "text_delta", Text: *b.Text}
			b.Text = new("")
		} else {
			filling = delta{Type: "input_json_delta", PartialJSON: string(b.Input)}
			b.Input = json.RawMessage("{}")
		}
		events = append(events,
			event{Type: "content_block_start", Index: i, Block: b},
			event{Type: "content_block_delta", Index: i, Delta: filling},
			event{Type: "content_block_stop", Index: i})
	}
	return append(events, event{Type: "message_delta", Delta: delta{StopReason: m.StopReason}, Usage: m.Usage}, event{Type: "message_stop"})
}
