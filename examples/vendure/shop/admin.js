// Vendure's Admin API, as one signed-in member of staff.

/** @typedef {(query: string, variables?: object) => Promise<any>} Ask Gives the value of the query's first field. */

/**
 * @param {string} url
 * @param {string} username
 * @param {string} password
 * @returns {Promise<{ token: string, ask: Ask }>}
 */
export async function signIn(url, username, password) {
  let token = "";
  /** @type {Ask} */
  const ask = async (query, variables) => {
    const response = await fetch(`${url}/admin-api`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
      body: JSON.stringify({ query, variables }),
    });
    token = response.headers.get("vendure-auth-token") ?? token;
    const reply = /** @type {{ data?: Record<string, any>, errors?: object[] }} */ (await response.json());
    const values = Object.values(reply.data ?? {});
    if (reply.errors || values.some((value) => value?.__typename?.endsWith("Error"))) {
      throw new Error(`Vendure answered ${JSON.stringify(reply)} to ${query}`);
    }
    return values[0];
  };
  await ask("mutation($username: String!, $password: String!) { login(username: $username, password: $password) { __typename } }", {
    username,
    password,
  });
  return { token, ask };
}
