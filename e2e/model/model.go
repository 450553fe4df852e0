// Package model owns a scripted stand-in for the APIs of Anthropic, OpenAI and Google, against which tests run the real clients.
package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Thread scripts the conversations whose first user message it matches. Each request takes the next step,
// and the last step repeats if it is an HTTP error or Repeat is set.
type Thread struct {
	// Marker must be in the message.
	Marker string
	Steps  []Step
	Repeat bool
}

// Request is one that the client made.
type Request struct {
	Header http.Header
	Body   string
}

// FirstMessage is the text that opened the conversation.
func (r Request) FirstMessage() string {
	// Several clients put messages of their own before it. In Anthropic's API, it is the last one before a tool is used.
	var opening string
	for _, message := range gjson.Get(r.Body, "messages").Array() {
		if message.Get(`content.#(type=="tool_use")`).Exists() {
			break
		}
		if message.Get("role").Str == "user" {
			opening += text(message.Get("content"))
		}
	}
	return opening + text(gjson.Get(r.Body, `input.#(role=="user")#.content|@flatten`)) +
		text(gjson.Get(r.Body, `contents.#(role=="user")#.parts|@flatten`))
}

// Tools names the tools that the client offered.
func (r Request) Tools() (names []string) {
	for _, name := range gjson.Get(r.Body, "[tools.#.name,tools.0.functionDeclarations.#.name]|@flatten").Array() {
		names = append(names, name.Str)
	}
	return names
}

// ToolResult is what the model was told about one of its calls.
type ToolResult struct {
	Text   string
	Failed bool
}

// ToolResults are those of the conversation so far, in order.
func (r Request) ToolResults() (results []ToolResult) {
	for _, block := range gjson.Get(r.Body, `messages.#.content|@flatten|#(type=="tool_result")#`).Array() {
		results = append(results, ToolResult{Text: text(block.Get("content")), Failed: block.Get("is_error").Bool()})
	}
	return results
}

func text(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.Get("#.text").Array() {
		parts = append(parts, part.Str)
	}
	return strings.Join(parts, "\n")
}

// Server answers on loopback until its test ends.
type Server struct {
	URL string

	mu       sync.Mutex
	threads  []Thread
	requests []Request
	ids      int
	// token, if set, is the only one that is accepted.
	token string
}

// Start serves the threads. A request goes to the first that matches it and has a step left.
func Start(t testing.TB, threads ...Thread) *Server {
	s := &Server{threads: slices.Clone(threads)}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// AcceptOnly has every request with another token refused.
func (s *Server) AcceptOnly(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token = token
}

// Requests are those of conversations whose first message holds the marker, in order of arrival.
func (s *Server) Requests(marker string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !strings.Contains(r.FirstMessage(), marker) })
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	google := strings.HasSuffix(strings.ToLower(r.URL.Path), "generatecontent")
	openAI := r.URL.Path == "/v1/responses"
	isForModel := google || openAI || r.URL.Path == "/v1/messages"
	if err != nil || !isForModel {
		http.NotFound(w, r)
		return
	}
	request := Request{Header: r.Header, Body: string(body)}
	step, id := s.next(request)
	if step.Before != nil {
		step.Before()
	}
	switch {
	case step.Hang:
		<-r.Context().Done()
	case step.Status != 0:
		step.refuse(w)
	case google:
		step.answerAsGoogle(w, strings.Contains(r.URL.Path, ":stream"))
	case openAI:
		step.answerAsOpenAI(w, id)
	case gjson.Get(request.Body, "stream").Bool():
		w.Header().Set("Content-Type", "text/event-stream")
		for _, e := range step.message(id, request).events() {
			data, _ := json.Marshal(e)
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e.Type, data)
		}
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(step.message(id, request))
	}
}

func (s *Server) next(request Request) (Step, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ids++
	if s.token != "" && request.Header.Get("Authorization") != "Bearer "+s.token {
		return Refuse(http.StatusUnauthorized, "authentication_error", "OAuth token has expired"), s.ids
	}
	if len(request.Tools()) == 0 {
		// The client's own errands, such as a title or a summary, take no step.
		return Say("ok"), s.ids
	}
	s.requests = append(s.requests, request)
	first := request.FirstMessage()
	for i, thread := range s.threads {
		if len(thread.Steps) == 0 || !strings.Contains(first, thread.Marker) {
			continue
		}
		step := thread.Steps[0]
		repeats := len(thread.Steps) == 1 && (step.Status != 0 || thread.Repeat)
		if !repeats {
			s.threads[i].Steps = thread.Steps[1:]
		}
		return step, s.ids
	}
	return Say("The script has ended."), s.ids
}
