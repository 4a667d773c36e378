package keyspace

import "strings"

var (
	lockWords = []string{"lock", "locks", "locked", "rwlock", "redlock", "shedlock", "mutex", "semaphore", "lease", "leases"}
	// Beside plain words, these are the libraries that keep jobs in Redis.
	queueWords = []string{
		"queue", "queues", "queued", "mq", "dlq", "unacked",
		"bull", "bullmq", "resque", "rq", "asynq", "kombu", "dramatiq", "sidekiq", "huey",
	}
	// Celery and Sidekiq keep jobs under these whole names.
	queueNames = []string{"celery", "schedule", "retry", "dead"}
)

// LooksLikeLock reports whether a word of the name suggests a lock: order:7:lock and orderLock
// do, block and clock do not.
func LooksLikeLock(name Name) bool { return hasWord(name, lockWords) }

// LooksLikeQueue reports whether a word of the name suggests a queue of jobs or messages.
func LooksLikeQueue(name Name) bool {
	return hasWord(name, queueWords) || isAnyOf(string(name), queueNames)
}

// hasWord looks at each run of letters; a capital after a small letter starts a new one.
func hasWord(name Name, words []string) bool {
	for rest := string(name); rest != ""; {
		skipped, _ := until(rest, lower|upper)
		rest = rest[skipped:]
		capitals := span(rest, upper)
		length := capitals + span(rest[capitals:], lower)
		// In DBLock, the last capital starts the second word.
		if isAnyOf(rest[:length], words) || capitals > 1 && length > capitals && isAnyOf(rest[capitals-1:length], words) {
			return true
		}
		rest = rest[length:]
	}
	return false
}

func isAnyOf(word string, words []string) bool {
	for _, candidate := range words {
		if len(word) == len(candidate) && strings.EqualFold(word, candidate) {
			return true
		}
	}
	return false
}
