defmodule Tally do
  @moduledoc "Does for each tick what `add` in `throughput/tally.js` does."
  use GenServer

  @doc "With `{registry, topic}` it subscribes. With `nil` it gets only what is sent to it."
  def start!(subscription) do
    {:ok, pid} = GenServer.start_link(__MODULE__, subscription)
    pid
  end

  def publish(registry, topic, message), do: Registry.dispatch(registry, topic, &send_each(&1, message))

  def collect(pids) do
    pids
    |> Enum.map(&:gen_server.send_request(&1, :tally))
    |> Enum.map(fn request ->
      {:reply, tally} = :gen_server.receive_response(request, :infinity)
      tally
    end)
  end

  def check!(tallies, last) do
    expected = {last, div(last * (last + 1), 2), 0}

    for {tally, index} <- Enum.with_index(tallies), tally != expected do
      raise "Subscriber #{index} has #{inspect(tally)}, not #{inspect(expected)}."
    end
  end

  @impl true
  def init(subscription) do
    with {registry, topic} <- subscription, do: {:ok, _owner} = Registry.register(registry, topic, nil)
    {:ok, {0, 0, 0}}
  end

  @impl true
  def handle_info({:tick, %{n: n}}, tally), do: {:noreply, add(tally, n)}
  def handle_info({:page, %{n: n, text: text}}, tally) when byte_size(text) == 100_000, do: {:noreply, add(tally, n)}

  @impl true
  def handle_call(:tally, _from, tally), do: {:reply, tally, tally}

  defp add({count, sum, misplaced}, n), do: {count + 1, sum + n, if(n == count + 1, do: misplaced, else: misplaced + 1)}

  defp send_each([], _message), do: :ok

  defp send_each([{pid, _value} | rest], message) do
    send(pid, message)
    send_each(rest, message)
  end
end
