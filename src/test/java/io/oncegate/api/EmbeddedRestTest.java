package io.oncegate.api;

import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;

@QuarkusTest
@QuarkusTestResource(value = Deployment.OnEmbedded.class, restrictToAnnotatedClass = true)
class EmbeddedRestTest extends RestContract {}
