/** A client for Diktat servers: the generated stubs, with retries and stream resumption. */
package diktat.client;
