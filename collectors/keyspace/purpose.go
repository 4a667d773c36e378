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

// hasWord looks at each run of letters that has one past f, as all the words do. That passes
// quickly over hex ids, whose runs are short and many.
func hasWord(name Name, words []string) bool {
	for rest := string(name); ; {
		start, _ := until(rest, lowerRest|upperRest)
		if start == len(rest) {
			return false
		}
		end := start + span(rest[start:], lower|upper)
		for start > 0 && kinds[rest[start-1]]&(lower|upper) != 0 {
			start--
		}
		if runHasWord(rest[start:end], words) {
			return true
		}
		rest = rest[end:]
	}
}

// runHasWord cuts letters into words: a capital after a small letter starts a new one.
func runHasWord(letters string, words []string) bool {
	for letters != "" {
		capitals := span(letters, upper)
		length := capitals + span(letters[capitals:], lower)
		// In DBLock, the last capital starts the second word.
		if isAnyOf(letters[:length], words) || capitals > 1 && length > capitals && isAnyOf(letters[capitals-1:length], words) {
			return true
		}
		letters = letters[length:]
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
