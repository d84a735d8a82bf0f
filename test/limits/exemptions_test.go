package limits

const (
	needsAddresses = "it needs several addresses: " +
		"TestGuessingIsLimitedWithoutLockingTheOwnerOut"
	needsConcurrency = "it needs many concurrent calls; " +
		"TestSemaphorePerUserAndGlobalLimits and TestSemaphoreQueueLimitAndTimeout have the mechanism"
	tooLong = "too long to wait for, so its rows are backdated in "
)

// exemptions maps the id of a limit that has no trial to the reason. The tests that it cites must exist.
var exemptions = map[string]string{
	"card-token-lifetime": "it needs another clock: TestCardTokenExpiresAndIsScopedToItsApp",
	"idle-timeout":        "net/http enforces it, and it is too long to wait for",
	"shutdown-timeout": "no tool runs so long by default; " +
		"TestEmbeddedDataSurvivesKillAndIsShared has one finish",
	"database-connection-lifetime": "pgx enforces it, and it is too long to wait for",
	"approval-json-editor":         "it is a choice of editor in the card, and rejects nothing",
	"recent-signin": "too long to wait for; " +
		"TestConsentNeedsARecentSignIn backdates the session",
	"oidc-recheck": "too long to wait for; " +
		"TestAccountIsRecheckedHourlyOnceAcrossReplicas backdates the last check",
	"database-connect-timeout": "pgx enforces it; " +
		"TestBrokenSourcesHarmNothing has databases that are down",

	"requests-in-flight":           "TestRequestsInFlightAreBounded fills it",
	"anonymous-requests-in-flight": needsConcurrency,
	"large-bodies-in-flight":       "TestLargeBodiesAreBoundedApartFromSmallOnes fills it",
	"views-in-flight":              "TestViewReadHoldsItsPermitUntilSent fills it",
	"heavy-work":                   needsConcurrency,
	"open-connections":             "it rejects nothing, and needs thousands of sockets",
	"upload-concurrency":           needsConcurrency,
	"password-checks":              needsConcurrency,
	"response-write-timeout":       "net/http enforces it, once a reader has stalled and the kernel's buffers are full",

	"password-failures-pair":    needsAddresses,
	"password-failures-address": needsAddresses,
	"password-failures-account": needsAddresses,
	"password-failures-browser": needsAddresses,

	"oidc-failures": "it needs a provider: TestFailedReturnsAreLimited",
	"oidc-login-timeout": "it needs a provider, and is too long to wait for; " +
		"TestLoginBelongsToOneBrowserAndAnyReplica has the other ways to lose one",
	"invitation-lifetime": "too long to wait for; TestLinkWorksOnce has its one use",
	"session-lifetime": "too long to wait for; " +
		"TestTokenWorksOnlyWhereAndWhileItShould has expired tokens",

	"oauth-timeout": "it needs a database that fails: TestADatabaseOutageCostsNoToken",
	"oauth-unused-clients": "no address may register so many: " +
		"TestUnusedClientsAreBounded, TestOnlyClientsThatNobodyAllowedArePruned",
	"oauth-document-fetches": "the binary fetches only from public addresses; " +
		"TestAttemptsAreCountedAcrossReplicas has the counter",
	"oauth-document-cache": "the binary fetches only from public addresses: " +
		"TestDocumentsAreCachedByTheirHeadersWithinBounds",
	"oauth-code-lifetime":    tooLong + "TestExpiry; TestAReplayedCodeRevokesWhatItIssued has its one use",
	"access-token-lifetime":  tooLong + "TestExpiry",
	"refresh-token-lifetime": tooLong + "TestExpiry",
	"refresh-token-grace":    tooLong + "TestParallelRefreshesWorkAndLaterReuseRevokes",
	"oauth-token-count":      "it needs the whole flow: TestRefreshingKeepsABoundedNumberOfTokens",

	"query-concurrency": "it needs two people: TestOnePersonCannotFillThePool",

	"query-light-result": "it rejects nothing: TestOnlyLargeResultsNeedAHeavySlot",
	"describe-timeout":   "it needs sources that fail: TestBrokenSourcesHarmNothing",

	"import-part-size":       "TestChunkInParts has the least, and TestUploadAcrossReplicas the most",
	"workbook-parts":         "TestWorkbookLimits builds such files",
	"import-timeout":         "it is call-timeout with another value, and no accepted file takes so long",
	"import-concurrency":     needsConcurrency,
	"import-replace-timeout": "TestTheEarlierTableStays holds the table",
	"upload-lifetime":        tooLong + "TestAbandonedUploadsExpire",

	"image-size":           "the view enforces it, and not the server",
	"api-light-body":       "it rejects nothing: TestOnlyLargeBodiesNeedAHeavyPermit",
	"api-concurrency":      needsConcurrency,
	"download-concurrency": needsConcurrency,
	"diff-concurrency":     needsConcurrency,

	"action-size":           "it needs a team: TestActionIsShownWholeOrRefused",
	"approval-history-size": "it needs a team: TestEditsNeverMakeARequestUnreadable",
	"approval-waiters":      "TestWaitersOutnumberConnectionsAndAreBounded fills it",
	"action-timeout":        tooLong + "TestActionLostInFlightIsNeverRetried",
	"action-concurrency": "it only delays them; " +
		"TestTwentyApprovalsRunAnActionOnce has the worker",
	"webhook-timeout":  "net/http enforces it; TestPostFailuresOmitTheURL has the failures",
	"webhook-attempts": tooLong + "TestWebhookRetriesInOrderThenDrops",
}
