package io.oncegate.boot;

/** Whether Oncegate is the process, or a library in someone's app. It is a bean. */
public enum Edition {
    SERVICE,
    LIBRARY
}
